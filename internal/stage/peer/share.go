package peer

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"

	"gossipdex/internal/files"
	"gossipdex/internal/replica"
	"gossipdex/pkg/wire"
)

// A request to a sharing machine opens with one of these bytes.
const (
	askMatches    = iota // a share.Request follows
	askOffer             // for an offer
	askThumbnails        // some ids follow
)

// Sharing says what a server shares.
type Sharing struct {
	Publisher string
	// Signatures is the path of a table. Photos, if not empty, is the folder whose thumbnails may leave.
	Signatures, Photos string
}

// sharer answers for a Sharing.
type sharer struct {
	*sharedFile
	// turns keeps requests to one for each core, so that any number of them leave raft its time.
	turns chan struct{}
}

// Share reads the signatures, and follows their file from then on.
func Share(s Sharing, log *slog.Logger) (replica.Sharing, error) {
	if s.Photos != "" && !files.IsFolder(s.Photos) {
		return replica.Sharing{}, fmt.Errorf("%s: it is not a folder", s.Photos)
	}
	file := &sharedFile{Sharing: s, log: log}
	if _, err := file.current(); err != nil {
		return replica.Sharing{}, err
	}
	go file.follow()
	return replica.Sharing{Publisher: s.Publisher, Respond: sharer{file, make(chan struct{}, runtime.GOMAXPROCS(0))}.respond}, nil
}

var (
	// errUnreadable stands for a cause that may quote the file's path and content.
	errUnreadable = errors.New("it cannot read its signatures; its log says why")
	errBadRequest = errors.New("the request is malformed")
)

func (s sharer) respond(request []byte) ([]byte, error) {
	s.turns <- struct{}{}
	defer func() { <-s.turns }()
	held, err := s.current()
	switch {
	case err != nil:
		return nil, errUnreadable
	case len(request) == 0:
		return nil, errBadRequest
	}
	switch body := request[1:]; request[0] {
	case askMatches:
		return held.Answer(body)
	case askOffer:
		return wire.Marshal(offer{len(held.IDs), s.Photos != ""}), nil
	case askThumbnails:
		return held.album.answer(body)
	default:
		return nil, errBadRequest
	}
}
