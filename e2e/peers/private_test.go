package peers

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"gossipdex/pkg/privacy"
)

func (l *lab) threeTrainers(task string) []*process {
	first := l.newAddress()
	return []*process{l.trainer(0, first, first, task), l.trainer(1, l.newAddress(), first, task), l.trainer(2, l.newAddress(), first, task)}
}

const seatFiles = "gossipdex/seats/*.json"

func TestTrainingIsPrivateUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 3000)
	const task = "kmeans -k 6 --nodes 3 --iterations 20"
	model := l.agree(l.threeTrainers(task))
	spent := l.figures("evaluate codebook --model %s shard?.csv", model)("epsilon_spent")
	if excess := l.excess(model, "shard?.csv", 6); excess > 0.05 || spent <= 0 || spent > 8 {
		t.Errorf("ε = %g bought an error %.1f%% above the central one", spent, 100*excess)
	}
	if left := l.glob("gossipdex/seats/*"); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
	// The noise must not follow from the seed, which all peers know.
	if first := string(l.read(model)); first == string(l.read(l.agree(l.threeTrainers(task)))) {
		t.Error("a second run had the same noise")
	}
}

func TestAllPeersStopWhereTheDataIsTooLittle(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 42)
	for _, p := range l.threeTrainers("kmeans -k 64 --nodes 3") {
		p.exits(1)
		p.says("too little data.*--epsilon inf")
	}
	if models := l.glob("model*"); len(models) > 0 {
		t.Errorf("%v were written", models)
	}
}

func TestAPeerTellsOfTheOutliersThatPrivacyHid(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 3000)
	l.write("shard1.csv", string(l.read("shard1.csv"))+strings.Repeat("900,900,900\n", 9))
	peers := l.threeTrainers("kmeans -k 8 --nodes 3 --iterations 20")
	l.agree(peers)
	truth := l.mqe("model1.arrow", "shard1.csv")
	peers[1].says(fmt.Sprintf(`the true mqe is %.0f\b.*privacy may hide outliers`, math.Floor(truth)))
	if peers[0].says("the true mqe is"); strings.Contains(peers[0].log(), "outliers") {
		t.Error("a peer without outliers warned of some")
	}
}

func TestOnlyExactTrainingGoesOnWithoutARecordOfItsBudget(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 300)
	l.write("gossipdex", "a file in the way of the seats' folder")
	for _, task := range []string{"kmeans -k 2", "kmeans -k 2 --scale standard", "pca --dims 2"} {
		l.fails("record of its budget.*gossipdex/seats", "peer train %s --nodes 3 --key net.key shard0.csv -o model.arrow", task)
	}
	peers := l.threeTrainers("kmeans -k 2 --nodes 3 --epsilon inf")
	l.agree(peers)
	peers[0].says("keeps no record")
}

func TestRestartsAreChargedToTheSameBudget(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 3000)
	spending := func() (questions int, most float64) {
		for _, name := range l.glob(seatFiles) {
			var seat struct{ Spent map[string]float64 }
			if text, err := os.ReadFile(l.path(name)); err != nil || json.Unmarshal(text, &seat) != nil {
				continue // the job is over
			}
			total := 0.0
			for _, cost := range seat.Spent {
				total += cost
			}
			questions, most = max(questions, len(seat.Spent)), max(most, total)
		}
		return questions, privacy.Epsilon(most)
	}
	peers := l.threeTrainers("kmeans -k 6 --nodes 3 --tolerance 0 --iterations 30 --wait 0s --linger 0s")
	peers[0].until("got halfway", func(string) bool {
		questions, _ := spending()
		return questions >= 20
	})
	for _, p := range peers {
		p.kill()
	}
	_, before := spending()

	// Without the third, the two others are asked new questions.
	peers = []*process{peers[0].again(), peers[1].again()}
	peers[0].says("resumed=true")
	spent := l.figures("evaluate codebook --model %s shard?.csv", l.agree(peers))("epsilon_spent")
	if before < 2 || spent < 7.5 || spent > 8 {
		t.Errorf("ε = %g was spent before the restart, and %g in all", before, spent)
	}
}

func TestTwoJobsWithTheSameFlagsNeverMix(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(6, 200)
	addresses := []string{l.newAddress(), l.newAddress(), l.newAddress()}
	start := func(shard int) *process {
		return l.trainer(shard, addresses[shard%3], addresses[0], "kmeans -k 4 --nodes 3 --epsilon inf --tolerance 0 --iterations 60 --linger 3s")
	}
	peers := []*process{start(0), start(1), start(2), nil, nil, nil}
	peers[2].says("round=1")
	peers[2].kill()
	early := start(5)
	early.says("no seat for this data")
	peers[0].says("leaves out some peers' data.* counted=2")
	if leftOut := l.figures("evaluate codebook --model %s shard0.csv", l.agree(peers[:2]))("left_out"); math.Abs(leftOut-1.0/3) > 0.01 {
		t.Errorf("left_out is %g", leftOut)
	}
	// The first job's vectors lie at x = 0, 40 and 80, and the second's from 120 on.
	if mqe := l.mqe(l.agree(peers[:2]), "shard5.csv"); mqe < 100*100 {
		t.Errorf("the first model fits the second job's data, with an mqe of %g", mqe)
	}
	peers = []*process{nil, nil, nil, start(3), start(4), early}
	if mqe := l.mqe(l.agree(peers), "shard5.csv"); mqe > 20*20 {
		t.Errorf("the second model misses its early peer's data, with an mqe of %g", mqe)
	}
}

func TestARestartedPeerBringsNoOutsiderIntoItsJob(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(4, 200)
	const task = "kmeans -k 4 --nodes 3 --epsilon inf --tolerance 0 --iterations 150"
	peers := l.threeTrainers(task)
	peers[2].says("round=1")
	first := regexp.MustCompile(`--join (\S+)`).FindStringSubmatch(peers[0].line)[1]
	outsider := l.trainer(3, l.newAddress(), first, task)
	outsider.says("no seat for this data")
	// While the others are silent, it meets the outsider first.
	peers[2].kill()
	peers[0].pause()
	peers[1].pause()
	peers[2] = l.start("%s --join %s", peers[2].line, regexp.MustCompile(`--listen (\S+)`).FindStringSubmatch(outsider.line)[1])
	peers[2].says("present=2")
	peers[0].resume()
	peers[1].resume()
	peers[2].says("peers=2 resumed=true")
	if mqe := l.mqe(l.agree(peers), "shard3.csv"); mqe < 30*30 || outsider.hasEnded() {
		t.Errorf("the model fits the outsider's data with an mqe of %g", mqe)
	}
}
