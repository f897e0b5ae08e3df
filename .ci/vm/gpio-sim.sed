# A Raspberry Pi keeps driving a line after its owner dies, so nothing happens when one is freed.
s/gc->free = gpio_sim_free;/(void)gpio_sim_free;/

# A line that becomes an input falls to its pull.
/__set_bit(offset, chip->direction_map);/a trace_level(offset, chip->value_map, test_bit(offset, chip->pull_map));

# Every change of level goes to the kernel's trace, as it would to a logic analyser.
s/gc->set_multiple = gpio_sim_set_multiple;/(void)gpio_sim_set_multiple;/
s/__assign_bit(offset, chip->value_map, /trace_level(offset, chip->value_map, /
/^static DEFINE_IDA/a static void trace_level(unsigned line, unsigned long *levels, bool level) { if (test_bit(line, levels) != level) trace_printk("level %u %d\\n", line, level); __assign_bit(line, levels, level); }
