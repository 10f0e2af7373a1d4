package training

import (
	"math"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/kmeans/distributed"
)

// Protocols is what gossiptrain offers beside those of package train.
var Protocols = []*distributed.Protocol{Isolated, Master, Tree, Neighbours, Newscast, Epidemic, Januzaj, Nikseresht}

// Master has node 0 add up all nodes' cells in each iteration (Durut et al., 2012).
var Master = &distributed.Protocol{
	Name: "master",
	NewNode: func(s distributed.Site) distributed.Learner {
		return onFixedTree(s, distributed.NewTask(s, false), s.Star)
	},
	Ticks: func(iterations, _, _ int) float64 { return float64(iterations) * 1.5 },
}

// Tree adds them up along a spanning tree (Eisenhardt et al., 2003).
var Tree = &distributed.Protocol{
	Name: "tree",
	NewNode: func(s distributed.Site) distributed.Learner {
		return onFixedTree(s, distributed.NewTask(s, false), s.Tree)
	},
	Ticks: func(iterations, _, nodes int) float64 { return float64(iterations) * (1 + math.Log2(float64(nodes))/2) },
}

func onFixedTree(s distributed.Site, task gossip.Task, place gossip.Place) distributed.Learner {
	return s.OnTree(task, func(c gossip.Config) gossip.TaskNode { return gossip.NewFixedTree(c, place) })
}

// Neighbours averages only a few neighbours' own cells (Datta et al., 2006).
var Neighbours = distributed.BySumWeight("neighbours", gossip.Exchange{
	Offer: func(_ *gossip.Share, own gossip.Share) gossip.Share { return own.Clone() },
}, true)

// Newscast has pairs of nodes replace their estimates by the mean (Kowalczyk and Vlassis, 2004).
var Newscast = distributed.BySumWeight("newscast", gossip.Exchange{
	Offer:   func(held *gossip.Share, _ gossip.Share) gossip.Share { return held.Clone() },
	Pull:    true,
	Average: true,
}, true)

// Epidemic has pairs of nodes swap halves of their sums and weights (Di Fatta et al., 2012).
var Epidemic = distributed.BySumWeight("epidemic", gossip.Exchange{
	Offer:   gossip.PushSum.Offer,
	Pull:    true,
	AddLate: true,
}, true)
