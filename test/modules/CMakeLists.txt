add_cases(.)
