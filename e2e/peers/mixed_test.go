package peers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// addTowns gives each shard a category with a value of its own, and one that only a single row has.
func (l *lab) addTowns(shards int) {
	for shard := range shards {
		name := fmt.Sprintf("shard%d.csv", shard)
		lines := strings.Fields(string(l.read(name)))
		for i := range lines {
			lines[i] += "," + []string{"Capital", fmt.Sprint("Town", shard)}[i%2]
		}
		lines[0], lines[1] = "x,y,z,town", "0,0,0,Hamlet"
		l.write(name, strings.Join(lines, "\n")+"\n")
	}
}

func TestPeersPrepareAMixedTableTogether(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 3000)
	l.addTowns(3)
	const flags = "-k 6 --scale standard --categories text"
	l.run("gossiptrain kmeans --protocol central %s shard?.csv -o central.arrow", flags)
	for epsilon, namesAll := range map[string]bool{"inf": true, "8": false} {
		model := l.agree(l.threeTrainers("kmeans --nodes 3 --epsilon " + epsilon + " " + flags))
		stored := string(l.read(model))
		if !strings.Contains(stored, `"Town0","Town1","Town2"`) || strings.Contains(stored, "Hamlet") != namesAll {
			t.Errorf("ε = %s: the model has the wrong categories", epsilon)
		}
		if ratio := l.mqe(model, "shard?.csv") / l.mqe("central.arrow", "shard?.csv"); ratio < 0.9 || ratio > 1.1 {
			t.Errorf("ε = %s: the error is %g times the central one", epsilon, ratio)
		}
	}
	l.run("encode project --model %s shard0.csv", l.agree(l.threeTrainers("pca --nodes 3 --dims 2 --scale range --categories town")))
}

func TestPeersAgreeOnColumnsThatLookDifferentOnEach(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	// The first has no ages, and the last has no towns, and only digits for its wards.
	for shard, cells := range []string{"%d,,Oslo,A%[1]d", "%d,3%[1]d,Bern,B%[1]d", "%d,6%[1]d,,%[1]d"} {
		var text strings.Builder
		for row := range 3000 {
			fmt.Fprintf(&text, cells+"\n", row%3)
		}
		l.write(fmt.Sprintf("shard%d.csv", shard), "x,age,town,ward\n"+text.String())
	}
	for _, epsilon := range []string{"inf", "8"} {
		model := l.agree(l.threeTrainers("kmeans -k 3 --nodes 3 --iterations 10 --scale standard --categories text --missing mean --epsilon " + epsilon))
		for _, want := range []string{`"age","centre":4`, `["?","Bern","Oslo"]`, `["0","1","2","A0","A1","A2","B0","B1","B2"]`} {
			if !strings.Contains(string(l.read(model)), want) {
				t.Errorf("ε = %s: the model lacks %s", epsilon, want)
			}
		}
	}
}

func TestAPeerThatRestartsGetsTheRecipeFromTheOthers(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 3000)
	l.addTowns(3)
	peers := l.threeTrainers("kmeans -k 6 --nodes 3 --scale standard --categories text --tolerance 0 --iterations 40 --linger 10m")
	peers[1].until("gone past the recipe", func(string) bool {
		seats := l.glob(seatFiles)
		if len(seats) == 0 {
			return false
		}
		seat, _ := os.ReadFile(l.path(seats[0]))
		return strings.Count(string(seat), ":") > 15
	})
	peers[1].kill()
	peers[1] = peers[1].again()
	if spent := l.figures("evaluate codebook --model %s shard?.csv", l.agree(peers))("epsilon_spent"); spent > 8 {
		t.Errorf("it spent %g", spent)
	}
}

func TestPrivatePeersOnAdult(t *testing.T) {
	adult, _ := filepath.Abs("../../../shared/data/adult.csv")
	if _, err := os.Stat(adult); err != nil {
		t.Skip("../shared/data is absent")
	}
	t.Parallel()
	l := newLab(t)
	l.run("for i in 0 1 2; do awk -v i=$i 'NR == 1 || NR %% 3 == i' %s > shard$i.csv; done", adult)
	model := l.agree(l.threeTrainers("kmeans -k 8 --nodes 3 --scale standard --categories text"))
	const bestOfTen = 6.4548 // scikit-learn's
	if ratio := l.mqe(model, adult) / bestOfTen; ratio < 0.9 || ratio > 1.1 {
		t.Errorf("the error is %g times scikit-learn's", ratio)
	}
}
