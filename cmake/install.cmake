# Installs the command. It looks for the rest in ../lib, so that name is fixed.
install(TARGETS lanewise_cli RUNTIME DESTINATION bin)

foreach(baseline lanewise_cub lanewise_tbb)
  if(TARGET ${baseline})
    install(TARGETS ${baseline} LIBRARY DESTINATION lib OPTIONAL)
  endif()
endforeach()

if(LANEWISE_HAS_SIM)
  install(TARGETS lanewise_program_runtime LIBRARY DESTINATION lib/lanewise)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise/include DESTINATION lib/lanewise)
endif()
