package door

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"glimpse/firmware/settings"
	"glimpse/model"
	"glimpse/model/face"
)

type button bool

func (b *button) Pressed() bool { return bool(*b) }
func (b *button) Spend()        { *b = false }

// scene is Ada standing at the door, with everything in order.
type scene struct {
	*Door
	View
	button button
	step   float32 // How far she moves sideways in a frame.
	delay  time.Duration
}

func newScene(t *testing.T) *scene {
	s := settings.Default()
	s.Relay.Pin = "GPIO17"
	s.Unlock.Allow, s.Unlock.Zone = []uint32{7, 8}, settings.Area{100, 0, 200, 200}
	s.Unlock.RevokedFile = filepath.Join(t.TempDir(), "revoked.txt")
	sc := &scene{button: true, View: View{
		People:    []model.Person{{Name: "Ada", ID: 7, Card: 1234}, {Name: "Bo", ID: 8}},
		Sightings: []model.Sighting{{Track: 1, Box: face.Box{X: 110, Y: 50, W: 30, H: 36}, FalseAccept: 0.001}},
	}}
	sc.Door = New(&s, &sc.button)
	return sc
}

func (s *scene) wiegandOnly(person int) {
	s.settings.Relay.Pin, s.settings.Wiegand.D0, s.Sightings[0].Nearest = "", "GPIO5", person
}

func (s *scene) revoke(t *testing.T, text string) {
	if err := os.WriteFile(s.settings.Unlock.RevokedFile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// play shows 30 frames a second, and counts the unlocks.
func (s *scene) play(length time.Duration) (unlocks int) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Second / 30) {
		s.Sightings[0].Box.X += s.step
		if s.Taken = time.Now().Add(-s.delay); s.Admit(s.View) != nil {
			unlocks++
		}
	}
	return unlocks
}

func TestEachRuleAloneKeepsTheDoorShut(t *testing.T) {
	stranger := func(width float32) model.Sighting {
		return model.Sighting{Track: 2, Box: face.Box{W: width, H: 1.2 * width}, Verdict: model.Verdict{Reason: model.Stranger}, FalseAccept: 1}
	}
	for name, test := range map[string]struct {
		change  func(*testing.T, *scene)
		unlocks int
	}{
		"all in order":          {func(*testing.T, *scene) {}, 1},
		"a stranger far behind": {func(_ *testing.T, s *scene) { s.Sightings = append(s.Sightings, stranger(20)) }, 1},
		"someone else revoked":  {func(t *testing.T, s *scene) { s.revoke(t, "8 0") }, 1},
		"swaying":               {func(_ *testing.T, s *scene) { s.step = 1 }, 1},
		"Wiegand with a card":   {func(_ *testing.T, s *scene) { s.wiegandOnly(0) }, 1},
		"events only":           {func(_ *testing.T, s *scene) { s.settings.Relay.Pin, s.Sightings[0].Nearest = "", 1 }, 1},

		"Wiegand with no card":  {func(_ *testing.T, s *scene) { s.wiegandOnly(1) }, 0},
		"an empty allow list":   {func(_ *testing.T, s *scene) { s.settings.Unlock.Allow = nil }, 0},
		"not allowed":           {func(_ *testing.T, s *scene) { s.settings.Unlock.Allow = []uint32{8} }, 0},
		"a stranger in front":   {func(_ *testing.T, s *scene) { s.Sightings = append(s.Sightings, stranger(40)) }, 0},
		"outside the zone":      {func(_ *testing.T, s *scene) { s.Sightings[0].Box.X = 80 }, 0},
		"far away":              {func(_ *testing.T, s *scene) { s.Sightings[0].Box.W = 15 }, 0},
		"named, but not surely": {func(_ *testing.T, s *scene) { s.Sightings[0].FalseAccept = 0.002 }, 0},
		"ambiguous":             {func(_ *testing.T, s *scene) { s.Sightings[0].Reason = model.Ambiguous }, 0},
		"strolling past":        {func(_ *testing.T, s *scene) { s.step = 30 * 0.5 / 0.15 / 30 }, 0},
		"no second input":       {func(_ *testing.T, s *scene) { s.button = false }, 0},
		"none wired":            {func(_ *testing.T, s *scene) { s.second = nil }, 0},
		"a frozen camera":       {func(_ *testing.T, s *scene) { s.Frozen = true }, 0},
		"old frames":            {func(_ *testing.T, s *scene) { s.delay = 3 * time.Second }, 0},
		"revoked by number":     {func(t *testing.T, s *scene) { s.revoke(t, "7") }, 0},
		"revoked by card":       {func(t *testing.T, s *scene) { s.revoke(t, "1234") }, 0},
		"an unreadable list":    {func(t *testing.T, s *scene) { s.revoke(t, "Bo") }, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newScene(t)
			test.change(t, s)
			if got := s.play(30 * time.Second); got != test.unlocks {
				t.Errorf("%s: %d unlocks, want %d", name, got, test.unlocks)
			}
		})
	}
}

func TestAPersonMayTryAgainAfterThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		first := s.play(time.Second)
		s.button = true
		if during, after := s.play(7*time.Second), s.play(time.Second); first != 1 || during != 0 || after != 1 {
			t.Errorf("unlocks: %d, %d during the pulse and the pause, then %d", first, during, after)
		}
	})
}

func TestPeopleInTurnCannotHoldTheRelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		s.settings.Unlock.FaceAlone = true
		first := s.play(time.Second)
		s.Sightings[0].Track, s.Sightings[0].Nearest = 2, 1
		if during, after := s.play(2500*time.Millisecond), s.play(time.Second); first != 1 || during != 0 || after != 1 {
			t.Errorf("unlocks: %d, %d during the pulse and the rest, then %d", first, during, after)
		}
	})
}

func TestSavingTheRevokedListOpensNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t)
		s.revoke(t, "7")
		unlocks := s.play(time.Second)
		s.revoke(t, "")
		if unlocks += s.play(100 * time.Millisecond); unlocks != 0 {
			t.Error("unlocked while the file was empty")
		}
		if err := s.ReadRevoked(); err != nil || s.play(time.Second) != 1 {
			t.Errorf("still revoked: %v", err)
		}
	})
}
