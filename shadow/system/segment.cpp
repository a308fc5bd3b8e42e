#include "shadow/system/segment.h"

#include <sys/shm.h>

#include <cstdint>

namespace clshadow {

int make_segment(size_t size) { return shmget(IPC_PRIVATE, size, 0600); }

std::shared_ptr<void> attach_segment(int id) {
  void* memory = shmat(id, nullptr, 0);
  return reinterpret_cast<intptr_t>(memory) == -1 ? nullptr : std::shared_ptr<void>(memory, shmdt);
}

void end_segment_with_last_user(int id) { shmctl(id, IPC_RMID, nullptr); }

}  // namespace clshadow
