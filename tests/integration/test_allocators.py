"""The settings under which jemalloc and tcmalloc give freed memory back, as limits.md has them."""

from rig import BUILD, LIBRARY, Case

RELEASER = BUILD / "tests/integration/memory/releaser"
KIB = 1024


class FreedWhileRegistered(Case):
    def is_found(self, allocator, size, **settings):
        self.new_output()
        self.preloaded([RELEASER, "way=heap", f"size={size}"], "* * * mr,mem track",
                       env={"LD_PRELOAD": f"{allocator} {LIBRARY}", **settings})
        return any("unmapped while still registered" in text for text in self.report()["warnings"])

    def test_jemalloc_keeps_it_unless_told_not_to(self):
        jemalloc = "libjemalloc.so.2"
        self.assertFalse(self.is_found(jemalloc, 1024 * KIB))
        self.assertTrue(self.is_found(jemalloc, 8 * KIB,
                                      MALLOC_CONF="dirty_decay_ms:0,muzzy_decay_ms:0,tcache:false"))

    def test_tcmalloc_keeps_it_unless_told_not_to_and_small_blocks_even_then(self):
        tcmalloc = "libtcmalloc_minimal.so.4"
        self.assertFalse(self.is_found(tcmalloc, 1024 * KIB))
        self.assertTrue(self.is_found(tcmalloc, 260 * KIB, TCMALLOC_AGGRESSIVE_DECOMMIT=1))
        self.assertFalse(self.is_found(tcmalloc, 256 * KIB, TCMALLOC_AGGRESSIVE_DECOMMIT=1))
