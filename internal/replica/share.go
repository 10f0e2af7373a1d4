package replica

import (
	"errors"
	"fmt"
	"slices"

	"gossipdex/pkg/wire"
)

// A sharer may need long for a request, and a client must tell that from silence. So it says every
// second that it is still at work, and the client then asks for the same job again.

// Sharing is a collection that stays with one server. The zero value shares nothing.
type Sharing struct {
	Publisher string
	// Respond runs as a job of the Port, so several may run at once.
	Respond func(request []byte) (reply []byte, err error)
}

const (
	pendingTicks = 5
	// unclaimedTicks is how long a slow job waits for its client, whose round may be held up by a slow link to another.
	// claimedTicks is how long its reply is kept once it has gone out, in case that was lost.
	unclaimedTicks, claimedTicks = 1500, 50
	// maxShareReply leaves room for what surrounds it in a frame.
	maxShareReply = MaxFrame - 1<<10
)

type shareRequest struct {
	publisher string
	job       uint64 // drawn by the client
	// isRepeat asks after a job that is under way, and has no body.
	isRepeat bool
	body     []byte
}

func (r shareRequest) Encode(e *wire.Encoder) {
	e.Uint(uint64(opShare))
	e.String(r.publisher)
	e.Fixed64(r.job)
	e.Bool(r.isRepeat)
	e.Bytes(r.body)
}

func decodeShareRequest(d *wire.Decoder) shareRequest {
	return shareRequest{string(d.Bytes()), d.Fixed64(), d.Bool(), d.Bytes()}
}

type shareReply struct {
	isPending bool
	// finished counts the jobs that the sharer has ended. While it rises, a pending job is nearing its turn.
	finished uint64
	body     []byte
}

func (r shareReply) Encode(e *wire.Encoder) {
	e.Bool(r.isPending)
	e.Uint(r.finished)
	e.Bytes(r.body)
}

func shareReplyIn(call Call) (shareReply, error) {
	d, err := call.open()
	if err != nil {
		return shareReply{}, err
	}
	return shareReply{d.Bool(), d.Uint(), d.Bytes()}, finishReply(d)
}

// shareJob is a request that is being worked on, or whose client may still ask after it.
type shareJob struct {
	id      uint64
	asked   int // the tick at which the first of waiting came
	waiting []func([]byte)
	// isSlow says that its client was told to ask again.
	isSlow    bool
	isClaimed bool
	frame     []byte // nil until the work is done
}

func (j *shareJob) tell(frame []byte) {
	for _, reply := range j.waiting {
		reply(frame)
		j.isClaimed = j.frame != nil
	}
	j.waiting = nil
}

var (
	errNotSharer = errors.New("the server there does not share under that name now")
	errJobLost   = errors.New("the server has dropped the request")
)

// answerShare needs neither a roster nor a majority: only the client calls an answer complete.
func (s *Server) answerShare(r shareRequest, reply func([]byte)) error {
	if s.Publisher == "" || r.publisher != s.Publisher {
		return errNotSharer
	}
	at := slices.IndexFunc(s.shareJobs, func(j *shareJob) bool { return j.id == r.job })
	switch {
	case at >= 0:
		s.shareJobs[at].await(reply, s.now)
	case r.isRepeat:
		return errJobLost
	default:
		s.startShareJob(r).await(reply, s.now)
	}
	return nil
}

func (j *shareJob) await(reply func([]byte), now int) {
	if len(j.waiting) == 0 {
		j.asked = now
	}
	j.waiting = append(j.waiting, reply)
	if j.frame != nil {
		j.tell(j.frame)
	}
}

func (s *Server) startShareJob(r shareRequest) *shareJob {
	job := &shareJob{id: r.job}
	s.shareJobs = append(s.shareJobs, job)
	var frame []byte
	s.Port.Work(func() { frame = s.frameFor(r.body) }, func() {
		s.finishedJobs++
		job.frame = frame
		job.tell(frame)
		if !job.isSlow {
			s.shareJobs = slices.DeleteFunc(s.shareJobs, func(j *shareJob) bool { return j == job })
		}
	})
	return job
}

func (s Sharing) frameFor(request []byte) []byte {
	body, err := s.Respond(request)
	switch {
	case err != nil:
		return refusal(err)
	case len(body) > maxShareReply:
		return refusal(fmt.Errorf("its answer takes %d bytes, past the limit of %d; ask for fewer matches", len(body), maxShareReply))
	}
	return success(shareReply{body: body})
}

func (s *Server) tickShareJobs() {
	for _, job := range s.shareJobs {
		if len(job.waiting) > 0 && s.now-job.asked >= pendingTicks {
			job.isSlow = true
			job.tell(success(shareReply{isPending: true, finished: s.finishedJobs}))
		}
	}
	s.shareJobs = slices.DeleteFunc(s.shareJobs, func(job *shareJob) bool {
		idle := s.now - job.asked
		return idle > unclaimedTicks || job.isClaimed && idle > claimedTicks
	})
}
