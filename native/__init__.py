"""What a release build does to mypyc's C before GCC or Clang reads it."""
