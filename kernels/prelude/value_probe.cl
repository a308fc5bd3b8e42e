// Records each value that one work-item assigns. It runs on any device.
// The output holds a count, then for each value its site and two words of its bits.

typedef struct {
  __global uint* out;
  uint values;
} __cs_probe;

static void __cs_value(__cs_probe* probe, uint site, ulong bits) {
  if (get_global_id(0) != __CS_ITEM_0 || get_global_id(1) != __CS_ITEM_1 || get_global_id(2) != __CS_ITEM_2 ||
      probe->values == __CS_MOST_VALUES)
    return;
  __global uint* record = probe->out + 1 + 3 * probe->values;
  record[0] = site;
  record[1] = (uint)bits;
  record[2] = (uint)(bits >> 32);
  probe->values += 1;
  probe->out[0] = probe->values;
}
