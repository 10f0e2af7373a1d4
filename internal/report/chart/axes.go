package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

// scale fits an axis to values, with some room around them. It reports whether the axis is
// logarithmic, which takes a positive value.
func scale(axis *plot.Axis, values []float64, log bool) bool {
	const room = 0.04
	positive := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 })
	if log && len(positive) > 0 {
		low, high := slices.Min(positive), slices.Max(positive)
		factor := max(math.Pow(high/low, room), 1.01)
		axis.Min, axis.Max = low/factor, high*factor
		axis.Scale = plot.LogScale{}
		axis.Tick.Marker = plot.TickerFunc(logTicks)
		return true
	}
	if len(values) == 0 {
		values = []float64{0}
	}
	low, high := slices.Min(values), slices.Max(values)
	pad := room * (high - low)
	if high-low <= 1e-6*math.Abs(high) {
		pad = max(room*math.Abs(high), room)
	}
	axis.Min, axis.Max = low-pad, high+pad
	axis.Tick.Marker = plot.TickerFunc(linearTicks)
	return false
}

// markX puts the ticks at the values that were tried, if they are few and far enough apart.
func markX(axis *plot.Axis, values []float64, names []string) {
	var ticks plot.ConstantTicks
	if names != nil {
		for i, name := range names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
		}
		axis.Min, axis.Max = -0.5, float64(len(names))-0.5
		axis.Tick.Label.Rotation = math.Pi / 5
		axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = draw.XRight, draw.YTop
	} else {
		for i, value := range values {
			if i > 0 && axis.Norm(value)-axis.Norm(values[i-1]) < 0.1 {
				return
			}
			ticks = append(ticks, tick(value))
		}
	}
	axis.Tick.Marker = ticks
}

// linearTicks stand at multiples of 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) []plot.Tick {
	const most = 6
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, tick(i*step+0)) // adding 0 makes −0 positive
	}
	return ticks
}

func logTicks(low, high float64) []plot.Tick {
	decades := math.Log10(high / low)
	if decades < 1 {
		return linearTicks(low, high)
	}
	multiples := []float64{1}
	if decades < 3 {
		multiples = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 7) {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, power); value >= low && value <= high {
				ticks = append(ticks, tick(value))
			}
		}
	}
	return ticks
}

// tick shortens a large value by k, M or G.
func tick(value float64) plot.Tick {
	label := strconv.FormatFloat(value, 'g', 8, 64)
	for i, unit := range []string{"k", "M", "G"} {
		size := math.Pow(1000, float64(i+1))
		short := strconv.FormatFloat(value/size, 'g', 8, 64) + unit
		if math.Abs(value) >= max(size, 1e4) && len(short) <= len(label) {
			label = short
		}
	}
	return plot.Tick{Value: value, Label: label}
}
