//! about Nodes keep the address of their parent, which differs on every device.
//! kernel link_parents
//! global 64
//! local 16
//! arg buffer ulong 64 fill 0
//! expect clean
kernel void link_parents(global ulong* parent) {
  const int i = get_global_id(0);
  parent[i] = (ulong)(parent + i / 2);
}
