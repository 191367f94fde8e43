# Looks for NVSHMEM in NVSHMEM_HOME, in its Python wheel, in a conda environment and in the usual
# places, and sets SUNDOG_HAS_NVSHMEM. The target sundog_nvshmem has its headers.

set(SUNDOG_HAS_NVSHMEM OFF)
if(SUNDOG_HAS_CUDA AND SUNDOG_HAS_MPI)
  execute_process(
    COMMAND python3 -c "import nvidia.nvshmem as m; print(list(m.__path__)[0])"
    OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(homes ${NVSHMEM_HOME} $ENV{NVSHMEM_HOME} ${wheel} $ENV{CONDA_PREFIX})
  find_path(SUNDOG_NVSHMEM_INCLUDE nvshmem_host.h HINTS ${homes} PATH_SUFFIXES include)
  # The wheel has no unversioned name.
  find_library(SUNDOG_NVSHMEM_HOST libnvshmem_host.so.3 HINTS ${homes} PATH_SUFFIXES lib)
  find_library(SUNDOG_NVSHMEM_DEVICE nvshmem_device HINTS ${homes} PATH_SUFFIXES lib)
  if(SUNDOG_NVSHMEM_INCLUDE AND SUNDOG_NVSHMEM_HOST)
    set(SUNDOG_HAS_NVSHMEM ON)
    add_library(sundog_nvshmem INTERFACE IMPORTED GLOBAL)
    target_include_directories(sundog_nvshmem INTERFACE ${SUNDOG_NVSHMEM_INCLUDE})
  endif()
endif()

# sundog_use_remote_kernels(<target>)
#
# Lets the kernels of a program reach PEs on other nodes. It then needs NVSHMEM in order to start,
# and is built as relocatable device code.
function(sundog_use_remote_kernels target)
  if(NOT TARGET sundog_nvshmem OR NOT SUNDOG_NVSHMEM_DEVICE)
    message(FATAL_ERROR "sundog_use_remote_kernels: NVSHMEM was not found; set NVSHMEM_HOME")
  endif()
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src/pe/remote_kernels.cu)
  target_compile_definitions(${target} PRIVATE SUNDOG_REMOTE_KERNELS=1)
  target_link_libraries(${target} PRIVATE
    sundog_nvshmem ${SUNDOG_NVSHMEM_DEVICE} ${SUNDOG_NVSHMEM_HOST})
  set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
endfunction()
