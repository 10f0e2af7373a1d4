package p2p

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
)

// Stream carries frames between two peers: each a varint length, and that many bytes.
type Stream struct {
	raw    network.Stream
	reader *bufio.Reader
}

const (
	// stallTimeout is how long a chunk of a frame may take, once the frame has begun.
	stallTimeout = 30 * time.Second
	chunkBytes   = 256 << 10
)

func newStream(raw network.Stream) *Stream { return &Stream{raw, bufio.NewReaderSize(raw, 512)} }

// Handle offers a service. Each stream gets a goroutine, and is closed when serve returns.
func (h *Host) Handle(service Protocol, serve func(*Stream) error) {
	h.host.SetStreamHandler(service, func(raw network.Stream) {
		if s := newStream(raw); serve(s) != nil {
			s.Abort()
		} else {
			s.Close()
		}
	})
}

// Open starts a stream to a connected peer.
func (h *Host) Open(ctx context.Context, to ID, service Protocol) (*Stream, error) {
	ctx, cancel := context.WithTimeout(network.WithNoDial(ctx, "members are connected"), stallTimeout)
	defer cancel()
	raw, err := h.host.NewStream(ctx, to, service)
	if err != nil {
		return nil, err
	}
	return newStream(raw), nil
}

// Peer is who is at the other end.
func (s *Stream) Peer() ID { return s.raw.Conn().RemotePeer() }

// Close lets what was written arrive.
func (s *Stream) Close() { _ = s.raw.Close() }

// CloseWrite tells the other end that no frame follows.
func (s *Stream) CloseWrite() { _ = s.raw.CloseWrite() }

// Abort ends the stream at once, for both ends.
func (s *Stream) Abort() { _ = s.raw.Reset() }

// Write sends a frame.
func (s *Stream) Write(frame []byte) error {
	first := min(len(frame), chunkBytes)
	chunk := binary.AppendUvarint(make([]byte, 0, first+binary.MaxVarintLen32), uint64(len(frame)))
	chunk = append(chunk, frame[:first]...)
	rest := frame[first:]
	for len(chunk) > 0 {
		if err := s.raw.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return err
		}
		if _, err := s.raw.Write(chunk); err != nil {
			return err
		}
		next := min(len(rest), chunkBytes)
		chunk, rest = rest[:next], rest[next:]
	}
	return nil
}

// BadFrame is the error for a frame that is too long or ends early, as against a stream that broke.
type BadFrame struct{ error }

// Read waits for a frame of up to limit bytes to begin. Memory is taken only as its bytes arrive.
func (s *Stream) Read(limit int, timeout time.Duration) ([]byte, error) {
	if err := s.raw.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return nil, err
	}
	size, err := binary.ReadUvarint(s.reader)
	if err != nil {
		return nil, err
	}
	if size > uint64(limit) {
		return nil, BadFrame{fmt.Errorf("a message of %d bytes is past the limit of %d", size, limit)}
	}
	var frame []byte
	for len(frame) < int(size) {
		if err := s.raw.SetReadDeadline(time.Now().Add(stallTimeout)); err != nil {
			return nil, err
		}
		start, chunk := len(frame), min(int(size)-len(frame), chunkBytes)
		frame = slices.Grow(frame, chunk)[:start+chunk]
		if _, err := io.ReadFull(s.reader, frame[start:]); err != nil {
			return nil, BadFrame{fmt.Errorf("a message of %d bytes is cut short: %w", size, err)}
		}
	}
	return frame, nil
}
