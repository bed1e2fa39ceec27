// How the search in tiny_bfs.cu tells a test which steps it takes.
#pragma once

namespace lanewise::tests {

/// Called from the simulated kernel, before each step.
void note_bfs_step(const char* name);

}  // namespace lanewise::tests
