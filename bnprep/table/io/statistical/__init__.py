"""The files of SPSS, Stata and SAS, in which values are codes with labels, and dates are numbers with a format."""
