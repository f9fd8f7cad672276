"""Tables: reading, writing, column roles, and observed, missing and filtered cells."""
