add_cases(. EVERY_ENGINE)
