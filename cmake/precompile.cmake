# Most files take less time to compile than the standard headers that they include, so each target with many files reads
# those once. ccache and clang-tidy cannot use the result, and it would hide a missing #include, so it is an option.
function(lanewise_precompile target)
  if(NOT LANEWISE_PRECOMPILE)
    return()
  endif()
  set(headers algorithm array atomic bit cmath complex functional map memory numeric optional span sstream string vector
              ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
