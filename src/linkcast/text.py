"""The characters of users' text that no terminal or figure may be handed."""

import re

# Control characters, those that reverse the direction of the text after them, and those that are no text.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
