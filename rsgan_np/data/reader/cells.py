"""Patterns and words by which the reader knows what a cell holds."""

import re

NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")
RATING_LIKE = r"(\d|10)([.,]\d+)?$"  # a number that may be a rating
DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ](\d\d){1,2}|\w+ \d+, \d{4})(?![-\d])"
# A date, a time of day, or a number that is large enough to be a Unix time.
DATE_OR_TIME = re.compile(DATE + r"|\d\d?:\d\d|\d{8,}(\.\d*)?$|1[.,]\d+[eE]\+?(09|12)$")
# A spreadsheet's error value. For a workbook, `sources` adds the cell, as in "#N/A in cell A5".
SHEET_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!|NAME\?|.* in cell [A-Z]+\d+)$")
YES = {"yes", "y", "true", "up", "like", "accepted", "confirmed"}
NO = {"no", "n", "false", "down", "dislike", "blocked", "pending"}
UNRATED = {"", "na", "n/a", "null", "none", "\\n"}
