# The flags that let an update or a loop body vectorise as it is written. They go to every program
# that links Sundog, because no attribute or pragma can set them for one function. None changes a
# computed value.
#
# - sqrt needn't set errno, and an operation may be done ahead of the branch that guards it.
# - A loop of up to 30 turns over a table is unrolled, and a cell of up to 32 doubles is kept in
#   registers when it is copied. g++ unrolls that far only at -O3 and in Sundog's own loops.
# - g++ marks no end of a local's life, since such a mark in a branch stops its vectoriser. Locals
#   of different scopes then don't share their place on the stack.
# - g++ doesn't turn a chain of tests, as for the kinds of a mask, into a switch, which it could not
#   vectorise. A switch that is written becomes a tree of tests.
# - clang inlines large helpers only at calls that run 100,000 times for each call of their caller.
#
# All but the first of these go only to programs for which the generator expression `wanted` holds.
function(sundog_hand_on_vectorising_flags target wanted)
  set(both -fno-math-errno -fno-trapping-math)
  set(gnu ${both}
    --param=max-completely-peel-times=30 --param=max-completely-peeled-insns=6000
    --param=max-peel-branches=512 --param=sra-max-scalarization-size-Ospeed=256 -fstack-reuse=none
    -fno-jump-tables -fno-bit-tests)
  set(clang ${both} "SHELL:-mllvm -unroll-threshold=2000"
    "SHELL:-mllvm -locally-hot-callsite-threshold=50000" "SHELL:-mllvm -hot-callsite-rel-freq=100000")
  # For those who compile updates at run time.
  set_target_properties(${target} PROPERTIES SUNDOG_GNU_FLAGS "${gnu}" SUNDOG_CLANG_FLAGS "${clang}")
  target_compile_options(${target} PUBLIC
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:$<IF:${wanted},${gnu},${both}>>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:$<IF:${wanted},${clang},${both}>>")
  if(SUNDOG_HAS_CUDA)
    # CMake doesn't say which host compiler nvcc uses; clang would only warn of g++'s parameters.
    list(TRANSFORM gnu PREPEND -Xcompiler=)
    list(TRANSFORM both PREPEND -Xcompiler=)
    target_compile_options(${target} PUBLIC
      "$<$<COMPILE_LANGUAGE:CUDA>:$<IF:$<AND:$<CXX_COMPILER_ID:GNU>,${wanted}>,${gnu},${both}>>")
  endif()
endfunction()
