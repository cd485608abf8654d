"""Models that need torch, which nothing else imports."""

NEURAL_MODELS = {
    "gae": "neural.settings:GAE",
    "vgae": "neural.settings:VGAE",
    "seal": "neural.settings:SEAL",
    "ncn": "neural.settings:NCN",
    "slpps": "neural.slpps:SLPPS",
}
