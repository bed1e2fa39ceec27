# One line for each pattern. RUNGS names its .cu files, from the bottom of the ladder up.
lanewise_pattern(reduce RUNGS tuned)
lanewise_pattern(scan RUNGS tuned)
lanewise_pattern(histogram RUNGS tuned)
lanewise_pattern(partition RUNGS tuned)

target_sources(lanewise PRIVATE folds.cpp)
