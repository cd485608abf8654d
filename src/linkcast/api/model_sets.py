"""Names that stand for several models in `compare`."""

_AS_PUBLISHED = "recency=false,balance=false,penalty=1"
_SLPPS = f"slpps:{_AS_PUBLISHED},positive=false"
_CLASSIFIERS = ("logistic", "decision_tree", "svm", "knn", "random_forest", "xgboost")

PAPER = {
    "common_neighbors": "common_neighbors",
    "adamic_adar": "adamic_adar",
    "srw hinge descent": f"srw:{_AS_PUBLISHED},loss=hinge,optimizer=descent",
    "slpps hinge d=2 lr=0.01": f"{_SLPPS},loss=hinge,rate=0.01",
    "slpps wmw d=2 lr=0.01": f"{_SLPPS},loss=wmw,rate=0.01",
    "slpps hinge d=3 lr=0.01": f"{_SLPPS},loss=hinge,rate=0.01,max_length=3",
    "slpps hinge d=2 lr=0.001": f"{_SLPPS},loss=hinge,rate=0.001",
    **{name: f"{name}:features=link_features" for name in _CLASSIFIERS},
    "srw": "srw",
    "slpps": "slpps",
    "auto": "auto",
}
"""The path-score paper's table, then classifiers on its features, then linkcast's defaults."""

MODEL_SETS = {"paper": PAPER}
