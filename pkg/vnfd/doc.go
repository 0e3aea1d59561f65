// Package vnfd gives meaning to the VNF descriptors of ETSI NFV SOL001. It reads a
// descriptor's flavours and their sizes, and lowers one of them onto the
// providers' types. It does no I/O, and knows ETSI's types only by their names.
package vnfd
