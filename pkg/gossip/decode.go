package gossip

import (
	"math"

	"gossipdex/pkg/wire"
)

// Codec is a Task that can run on a real network. Its decoders check all that can be checked without
// knowing the state; Step.Follows and Report.Fits check the rest.
type Codec interface {
	Task
	DecodeState(*wire.Decoder) State
	DecodeStep(*wire.Decoder) Step
	DecodeReport(*wire.Decoder) Report
}

// Bounds on what a message may say of a round.
const (
	maxCount = 1 << 30
	maxTicks = 1e9
)

// Decode reads and checks a message that a Lottery sent.
func Decode(data []byte, c Codec) (wire.Message, error) {
	var m wire.Message
	d := wire.NewDecoder(data)
	switch tag := d.Uint(); tag {
	case tagParcel:
		p := &parcel{receipt: decodeReceipt(d)}
		d.Require(d.Uint() == tagHaul, "the parcel holds no report")
		p.content, m = &haul{decodeDraw(d), tally{d.Int(maxCount), d.Int(maxCount), d.Int(maxCount)}, c.DecodeReport(d)}, p
	case tagReceipt:
		m = new(decodeReceipt(d))
	case tagStatus:
		m = new(decodeStatus(d))
	case tagRequest:
		m = &request{decodeVersion(d)}
	case tagDelivery:
		m = decodeDelivery(d, c)
	default:
		d.Require(false, "the message is of no known type")
	}
	if err := d.Finish(); err != nil {
		return nil, err
	}
	return m, nil
}

func decodeReceipt(d *wire.Decoder) receipt { return receipt{d.Uint(), d.Float64(0, maxTicks)} }

func decodeVersion(d *wire.Decoder) version {
	return version{d.Bool(), uint64(d.Int(math.MaxInt / 2)), d.Uint()}
}

func decodeDraw(d *wire.Decoder) draw { return draw{decodeVersion(d), d.Int(maxCount), d.Uint()} }

func decodeStatus(d *wire.Decoder) status {
	s := status{draw: decodeDraw(d)}
	s.length, s.remaining = d.Float32(1, maxTicks), d.Float32(-maxTicks, maxTicks)
	s.levels, s.expected, s.depth = d.Int(maxCount), d.Int(maxCount), d.Int(maxCount)
	d.Require(s.levels > 0 && s.remaining <= 2*s.length, "the round's schedule makes no sense")
	return s
}

func decodeDelivery(d *wire.Decoder, c Codec) *delivery {
	d.Require(d.Uint() == tagStatus, "the delivery has no status")
	m := &delivery{status: decodeStatus(d), base: decodeVersion(d)}
	if d.Bool() {
		m.step = c.DecodeStep(d)
	} else {
		m.state = c.DecodeState(d)
	}
	return m
}
