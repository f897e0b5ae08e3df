package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"glimpse/device/serialport/serialtest"
	"glimpse/firmware/settings"
	"glimpse/model"
)

var awkwardNames = []string{`O'Neil, "Ada"`, "two\r\nlines", "#+/", "$known,1*00", "100%41", "李 Ζωή عمر", "<a>&\\", "\x1b[2J\x00"}

var someModel = &model.Model{Hash: "0123456789abcdef"}

func known(name string) Event {
	return Event{Kind: Known, Name: &name, ID: new(uint32(7)), Score: 0.9975}
}

func nameIn(t *testing.T, line string) string {
	t.Helper()
	var e struct{ Name string }
	if err := json.Unmarshal([]byte(line), &e); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return e.Name
}

func TestNamesArriveAsTheSameTextEverywhere(t *testing.T) {
	port, s := serialtest.New(t), settings.Default()
	s.Serial.Port, s.Record = port.Path, settings.Record{Folder: filepath.Join(t.TempDir(), "new"), Days: 1}
	var stdout bytes.Buffer
	r := New(&s, someModel, "", &stdout, nil)
	var serial, recorded string
	for _, name := range awkwardNames {
		r.Event(known(name), false)
		line := port.Line()
		if serial += line; nameIn(t, line) != name {
			t.Errorf("sent %q, got %q", name, line)
		}
	}
	r.Heartbeat(map[string]string{})
	if line := port.Line(); !strings.Contains(line, `"model":"0123456789abcdef"`) {
		t.Errorf("the heartbeat is %q", line)
	}
	r.Settle(t.Context())
	r.Close(t.Context())
	files, _ := filepath.Glob(filepath.Join(s.Record.Folder, "*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		recorded += string(data)
	}
	if stdout.String() != serial || recorded != serial {
		t.Errorf("serial:\n%s\nstandard output:\n%s\nrecord:\n%s", serial, &stdout, recorded)
	}
}

func TestShortFormat(t *testing.T) {
	port, s := serialtest.New(t), settings.Default()
	s.Serial.Port, s.Serial.Format.Short = port.Path, true
	r := New(&s, someModel, "", nil, nil)
	defer r.Close(t.Context())
	r.Event(known("Lovelace, Ada"), false)
	r.Event(Event{Kind: Stranger, Score: 0.41}, false)
	r.Fault(map[string]string{"model": "cut short", "camera": "unplugged"})
	for _, want := range []string{"$known,1,7,997,Lovelace%2C Ada*", "$stranger,2,,410,*", "$fault,2,01234567,0,camera model*"} {
		if got := port.Line(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestShortLinesCarryAnyText(t *testing.T) {
	// A sentence as GPS receivers send it.
	const nmea = "$GPGLL,4916.45,N,12311.12,W,225444,A*31\r\n"
	if got := shortLine(strings.Split(nmea[1:len(nmea)-5], ",")); string(got) != nmea {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(awkwardNames), rapid.String()), 1, 5).Draw(t, "fields")
		line := string(shortLine(fields))
		body, ending, _ := strings.Cut(line[1:], "*")
		got := strings.Split(body, ",")
		for i := range got {
			got[i], _ = url.PathUnescape(got[i])
		}
		if !slices.Equal(got, fields) || len(ending) != 4 || strings.ContainsAny(body, "$\r\n\x00\x1b") {
			t.Fatalf("got %q", line)
		}
	})
}

func TestStalledPortHoldsUpNobody(t *testing.T) {
	const events = 3000
	s := settings.Default()
	s.Serial.Port = serialtest.New(t).Path
	var stdout bytes.Buffer
	r := New(&s, someModel, "", &stdout, nil)
	for range events {
		r.Event(known("Ada"), false)
		r.Settle(t.Context())
	}
	faults := map[string]bool{}
	r.Check(func(part string, fault error) { faults[part] = fault != nil })
	r.Close(t.Context())
	if got := strings.Count(stdout.String(), "\n"); got != events || r.Dropped()[serialOutput] == 0 || !faults[serialOutput] || faults[StandardOutput] {
		t.Errorf("%d events on standard output, with drops %v and faults %v", got, r.Dropped(), faults)
	}
}

func TestPortIsReopenedWhenItsAdapterComesBack(t *testing.T) {
	port, s := serialtest.New(t), settings.Default()
	s.Serial.Port = port.Path
	r := New(&s, someModel, "", nil, nil)
	defer r.Close(t.Context())
	for visit := range 3 {
		name := fmt.Sprint("visitor ", visit)
		r.Event(known(name), true)
		if got := nameIn(t, port.Line()); got != name {
			t.Errorf("got %q, want %q", got, name)
		}
		for r.outputs[0].Fault() != nil {
			time.Sleep(time.Millisecond)
		}
		r.Settle(t.Context())
		port.Unplug()
		port.Plug()
	}
}

func TestLiveEventsAreLimitedButUnlocksAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout bytes.Buffer
		r := New(new(settings.Default()), someModel, "", &stdout, nil)
		for range MaxEventsASecond + 10 {
			r.Event(known("Ada"), true)
		}
		r.Event(Event{Kind: Unlock}, true)
		time.Sleep(time.Second)
		r.Event(known("Ada"), true)
		r.Settle(t.Context())
		r.Close(t.Context())
		if got := strings.Count(stdout.String(), "\n"); got != MaxEventsASecond+2 || r.Dropped()["limit"] != 10 {
			t.Errorf("%d events, with drops %v", got, r.Dropped())
		}
	})
}

// BenchmarkDecisionToWire times an event from the call to its last byte at the far end of a pseudo-terminal.
func BenchmarkDecisionToWire(b *testing.B) {
	port, s := serialtest.New(b), settings.Default()
	s.Serial.Port = port.Path
	r := New(&s, someModel, "", nil, nil)
	defer r.Close(b.Context())
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		r.Event(known("Ada"), false)
		port.Line()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
}
