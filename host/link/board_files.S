/* Embeds the board files. The build passes their paths, or "" for those that it left out. */

.macro embed symbol, path
    .section .rodata
    .global \symbol, \symbol\()_size
\symbol:
    .ifnc "\path", ""
    .incbin "\path"
    .endif
1:
    .balign 8
\symbol\()_size:
    .quad 1b - \symbol
.endm

embed aarch64_agent, AARCH64_AGENT
embed aarch64_tracer, AARCH64_TRACER
embed x86_64_agent, X86_64_AGENT
embed x86_64_tracer, X86_64_TRACER

.section .note.GNU-stack, "", %progbits
