# A stand-in for NVIDIA's driver, which runs the device's code on the CPU. Clang builds all of it, and never with the
# sanitizers, whose hooks it borrows: see warp.h.
set(store_hooks -fsanitize=kernel-address -mllvm -asan-memory-access-callback-prefix=hook_
    -mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-instrument-reads=0 -mllvm -asan-stack=0
    -mllvm -asan-opt-stack=1 -mllvm -asan-globals=0)
set(host_flags -std=c11 -O2 -Wall -Wextra -D_XOPEN_SOURCE=700 -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src)

function(stand_in_object object source)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
                       COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${DUNNAGE_CLANG} ${ARGN} -g1 -fPIC -fvisibility=hidden
                               -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object})
endfunction()

stand_in_object(driver.o driver.c ${host_flags})
stand_in_object(warp.o warp.c ${host_flags})
foreach(lanes 4 32)
    stand_in_object(kernels_${lanes}.o kernels.c ${DUNNAGE_DEVICE_FLAGS} ${store_hooks} -DDN_DEVICE=${lanes})
endforeach()

set(objects driver.o warp.o kernels_4.o kernels_32.o)
add_custom_command(OUTPUT libcuda.so.1 DEPENDS ${objects} VERBATIM
                   COMMAND ${DUNNAGE_CLANG} -shared ${objects} -o libcuda.so.1 -lm -Wl,-soname,libcuda.so.1 -Wl,-z,defs
                           -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset)
add_custom_target(stand-in ALL DEPENDS libcuda.so.1)

add_library(stand-in-driver SHARED IMPORTED)
set_target_properties(stand-in-driver PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_BINARY_DIR}/libcuda.so.1)
add_executable(test_gpu test_gpu.c)
target_link_libraries(test_gpu PRIVATE test-support stand-in-driver)
add_dependencies(test_gpu stand-in)
add_dependencies(c-tests test_gpu)
add_test(NAME test_gpu COMMAND test_gpu)
# Before any real driver that the path names.
set_tests_properties(test_gpu PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR})
