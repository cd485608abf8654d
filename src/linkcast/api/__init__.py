"""The verbs that users call: fit, load and compare."""
