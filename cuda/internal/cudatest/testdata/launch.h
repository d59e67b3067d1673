// What the launcher and a kernel built for the host know of each other.
#pragma once

struct Dim {
  unsigned x, y, z;
};

// A barrier for one warp has this in place of its line.
constexpr int warp_meeting = -2;

struct Machine {
  Dim thread, block, block_size, grid_size;
  char *shared;
  void (*barrier)(int line);
};

struct Kernel {
  void (*run)(Machine *, const char *parameters);
  void (*poison)();     // fills static shared memory with NaN
  unsigned long bytes;  // of the parameters
};
