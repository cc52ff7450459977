"""A module for each row of the comparison, with `measure(options: Options) -> list[Row]`."""
