"""Models that need torch, which nothing else imports."""

NEURAL_MODELS: dict[str, str] = {}
