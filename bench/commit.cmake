# Writes the commit that SOURCE is at into OUTPUT, which is touched only when that changes.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY ${SOURCE}
                OUTPUT_VARIABLE commit RESULT_VARIABLE failed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(failed OR NOT EXISTS ${SOURCE}/.git)
  set(commit unknown)
else()
  execute_process(COMMAND git diff --quiet HEAD -- include src bench cmake :!bench/results
                  WORKING_DIRECTORY ${SOURCE} RESULT_VARIABLE changed)
  if(changed)
    string(APPEND commit -dirty)
  endif()
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY
     CONTENT "namespace lanewise::bench {\nconst char* built_commit() { return \"@commit@\"; }\n}\n")
