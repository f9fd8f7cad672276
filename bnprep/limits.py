"""Sizes past which input is refused, each well above real use."""

COLUMNS = 50_000
ROW_BYTES = 4 << 20
EXPANDED_BYTES, EXPANSION = 128 << 20, 200  # a compressed file may pass either this size or this ratio, not both
WORKBOOK_BYTES = 4 << 30  # unpacked
SHEET_CELLS = 50_000_000  # from A1 to the last row and column that hold anything
SHEET_GAP_CELLS = 1_000_000  # in one run of empty rows
LEVELS = 10_000  # a text column with more is free text
BINS = 1_000
HARTEMINK_STATES = 40_000  # summed over columns; time grows with its square
RULE_LENGTH = 100_000
RULE_DEPTH = 50
LEARNING_VARIABLES = 1_000
LEARNING_LEVELS = 200
LEARNING_STATES = 30_000  # summed over variables; weighing one family takes time in proportion
PARENTS = 30
FAMILY_CELLS = 1 << 16
REPLICATES = 100_000
IMPUTATIONS = 1_000  # draws, or networks behind a best guess
TABLE_CELLS = 5_000_000  # in one probability table of a network file
MIXTURE_CELLS = 100_000_000
QUERY_CELLS = 20_000_000
OPTIONS = 200  # of a multi-select
FOLDS = 1_000
