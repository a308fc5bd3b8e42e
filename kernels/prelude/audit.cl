// Logs a kernel's accesses and barriers, and gives a chosen value to all that OpenCL leaves
// undefined. It runs on one thread. `TraceRecord` in shadow/source/instrument/control.h is the record's twin.

typedef struct {
  ulong address;
  uint site;
  uint group;
  uint item;
  uint size;
  uint before;  // digests of the bytes
  uint after;
} __cs_record;

// Behind the header: one word for each site, then the log.
#define __cs_marks ((volatile __global uint*)(__cs_control + 1))
#define __cs_log ((volatile __global __cs_record*)(__cs_marks + __CS_MOST_SITES))
#define __cs_state ((volatile __global __cs_header*)__cs_control)

static uint __cs_digest(ulong address, uint size) {
  uint digest = 0;
  for (uint i = 0; i < size; ++i) digest = digest * 0x01000193u + ((volatile __global uchar*)address)[i];
  return digest;
}

enum { __cs_event, __cs_load, __cs_store };

// PoCL's time to compile grows steeply with a kernel's branches, so each hook is one plain call.
// Every function of the kernel starts with `__cs_identify`, which tells the hooks who calls.
// A hook is not static: the address of a __local array must not be propagated out of its kernel.
#define __CS_HOOK __attribute__((noinline))
#define __cs_identify const ulong __cs_who = (ulong)__cs_group_linear_id() << 32 | __cs_local_linear_id();

// A store is logged before it happens, so that a crash leaves it as the last record. Later calls
// fill in what it stored.
__CS_HOOK void __cs_note(ulong who, ulong address, uint size, uint site, int kind) {
  if (__cs_state->count >= __cs_state->capacity) return;
  if (__cs_state->open_write) {
    volatile __global __cs_record* write = __cs_log + __cs_state->open_write - 1;
    write->after = __cs_digest(write->address, write->size);
  }
  if (kind != __cs_load) __cs_state->open_write = 0;
  volatile __global __cs_record* record = __cs_log + __cs_state->count;
  record->address = address;
  record->site = site;
  record->group = (uint)(who >> 32);
  record->item = (uint)who;
  record->size = size;
  __cs_state->count = __cs_state->count + 1;
  if (kind != __cs_store) return;
  record->before = __cs_digest(address, size);
  record->after = ~record->before;
  __cs_state->open_write = __cs_state->count;
}

// An access outside a declared array is logged by its offset, and sent to the array's start.
__CS_HOOK ulong __cs_within(ulong who, ulong address, uint size, ulong array, ulong array_size, uint site) {
  if (address >= array && address + size <= array + array_size) return address;
  __cs_note(who, address - array, size, site, __cs_event);
  return array;
}

__CS_HOOK long __cs_index(ulong who, long index, uint size, ulong count, uint site) {
  if ((ulong)index < count) return index;
  __cs_note(who, index * size, size, site, __cs_event);
  return 0;
}

__CS_HOOK void __cs_aligned(ulong who, ulong address, uint alignment, uint site) {
  if (address & (alignment - 1)) __cs_note(who, address, alignment, site, __cs_event);
}

__CS_HOOK __attribute__((pure)) uchar __cs_pattern(uint site) {
  const int chosen = __cs_control->fill_site;
  return chosen < 0 || chosen == (int)site ? (uchar)__cs_control->fill_pattern : 0;
}

__CS_HOOK void __cs_fill(ulong address, ulong size, uchar pattern) {
  for (ulong i = 0; i < size; ++i) ((volatile __global uchar*)address)[i] = pattern;
}

// The first work-item of a group to get here announces the memory, and fills it if it is local.
__CS_HOOK void __cs_region(ulong who, ulong address, ulong size, uint site, bool is_local) {
  const uint stamp = is_local ? (uint)(who >> 32) + 1 : 1;
  if (__cs_marks[site] == stamp) return;
  __cs_marks[site] = stamp;
  __cs_note(who, address, (uint)size, site, __cs_event);
  if (is_local) __cs_fill(address, size, __cs_pattern(site));
}

// The result of an operation that has none. The mark keeps the first group that got one.
__CS_HOOK long __cs_undefined(ulong who, uint site) {
  if (!__cs_marks[site]) __cs_marks[site] = (uint)(who >> 32) + 1;
  return __cs_pattern(site);
}

// The checker puts the size of each argument here, by its index.
#define __cs_argument_size(index) (((__global ulong*)(__cs_marks + __CS_MOST_SITES) - 1)[-(index)])
