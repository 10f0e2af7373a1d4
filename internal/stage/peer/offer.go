package peer

import (
	"math"

	"gossipdex/internal/replica"
	"gossipdex/pkg/wire"
)

// offer is what a sharing machine has.
type offer struct {
	signatures    int
	hasThumbnails bool
}

func (o offer) Encode(e *wire.Encoder) {
	e.Uint(uint64(o.signatures))
	e.Bool(o.hasThumbnails)
}

// askOffers gives, by publisher, the offers of some sharing machines, or why they have made none.
func askOffers(client *replica.Client, publishers []string) (offers map[string]offer, failures map[string]error) {
	offers, failures = map[string]offer{}, map[string]error{}
	requests := map[string][]byte{}
	for _, publisher := range publishers {
		requests[publisher] = []byte{askOffer}
	}
	for _, r := range client.Gather(func(publisher string) []byte { return requests[publisher] }).Responses {
		o, err := decodeResponse(r, func(d *wire.Decoder) offer { return offer{d.Int(math.MaxInt32), d.Bool()} })
		if err != nil {
			failures[r.Publisher] = err
		} else {
			offers[r.Publisher] = o
		}
	}
	return offers, failures
}

func decodeResponse[T any](r replica.Response, decode func(*wire.Decoder) T) (value T, err error) {
	if r.Err != nil {
		return value, r.Err
	}
	d := wire.NewDecoder(r.Body)
	value = decode(d)
	return value, d.Finish()
}
