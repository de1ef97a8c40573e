/* One program for all cores. Addresses are those of memory_map.h.
 *
 * Each function and variable starts on a 16-byte line, so that one growing does not change the
 * timing of those after it. */
ENTRY(perf_start)

MEMORY { L1 (rwx) : ORIGIN = 0x10000, LENGTH = 0x80000 - 0x10000 }

PHDRS { code PT_LOAD FLAGS(5); constants PT_LOAD FLAGS(4); variables PT_LOAD FLAGS(6); }

perf_parameters = 0x169F00;

SECTIONS
{
    .text : SUBALIGN(16) { *(.text .text.*) } > L1 :code
    .rodata : SUBALIGN(16) { *(.rodata .rodata.* .srodata .srodata.*) } > L1 :constants
    .data : SUBALIGN(16) { *(.data .data.* .sdata .sdata.*) } > L1 :variables
    .bss : SUBALIGN(16) { *(.bss .bss.* .sbss .sbss.* COMMON) } > L1 :variables

    /* Read by the host and never loaded. */
    .zone_names 0 (INFO) : { KEEP(*(.zone_names)) }
    .axis_values 0 (INFO) : { KEEP(*(.axis_values)) }

    /DISCARD/ : { *(.comment .eh_frame .riscv.attributes) }
}

ASSERT(SIZEOF(.zone_names) <= 0x10000, "the zones' names take more than 64 KiB")
