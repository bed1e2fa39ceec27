# One line for each pattern. RUNGS names its .cu files, from the bottom of the ladder up.
lanewise_pattern(reduce RUNGS)
lanewise_pattern(scan RUNGS)
lanewise_pattern(histogram RUNGS)
lanewise_pattern(partition RUNGS)

target_sources(lanewise PRIVATE folds.cpp)
