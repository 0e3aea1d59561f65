package keeper

import (
	"bufio"
	"io"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// send writes a delimited message in one call, so the peer wakes once.
func send(w io.Writer, message proto.Message) error {
	data, err := proto.MarshalOptions{}.MarshalAppend(protowire.AppendVarint(nil, uint64(proto.Size(message))), message)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

func receive(r *bufio.Reader, message proto.Message) error {
	return protodelim.UnmarshalOptions{MaxSize: -1}.UnmarshalFrom(r, message)
}
