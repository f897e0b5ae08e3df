//go:build rig

package broker

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"glimpse/device/broker/brokertest"
	"glimpse/device/outlet"
)

func newClient(t *testing.T, b *brokertest.Broker, names map[uint32]string) *Client {
	c := New(Config{URL: b.URL(), Topic: "glimpse", Discovery: "ha", Device: "door"})
	must(t, c.Announce([]string{"known"}, names))
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEventsResumeAfterARestartButOldOnesDoNot(t *testing.T) {
	b := brokertest.New(t, "")
	const maxAge = time.Second
	o := outlet.New(outlet.Timing{MaxAge: maxAge, Patience: Patience}, newClient(t, b, nil).Open)
	defer o.Close(t.Context())
	expect := func(payload string) {
		t.Helper()
		heard := b.Subscribe()
		if heard.Retained["glimpse/door/availability"] != online && heard.Next("glimpse/door/availability") != online {
			t.Error("not online")
		}
		o.Put(Message{Events, []byte(payload)})
		if got := heard.Next("glimpse/door/event"); got != payload {
			t.Errorf("got %q, want %q", got, payload)
		}
	}
	expect("before")
	o.Settle(t.Context()) // A subscriber may hear a message before the broker has acknowledged it.
	b.Stop()
	o.Put(Message{Events, []byte("during")})
	time.Sleep(maxAge + time.Millisecond)
	b.Start()
	expect("after")
	o.Close(t.Context())
	retained := b.Subscribe().Retained
	if _, kept := retained["glimpse/door/event"]; kept || retained["glimpse/door/availability"] != offline || o.Dropped() != 1 {
		t.Errorf("dropped %d, and left %v", o.Dropped(), retained)
	}
}

func TestHungBrokerIsNoticedAndTheWillFollowsACrash(t *testing.T) {
	b := brokertest.New(t, "")
	link, err := newClient(t, b, nil).Open()
	must(t, err)
	heard := b.Subscribe()
	must(t, b.Process.Signal(syscall.SIGSTOP))
	if err := link.Send(Message{Events, []byte("x")}); !errors.Is(err, errSilent) {
		t.Errorf("got %v", err)
	}
	must(t, b.Process.Signal(syscall.SIGCONT))
	if got := heard.Next("glimpse/door/availability"); got != offline {
		t.Errorf("got %q", got)
	}
}

func TestDiscoveryFollowsThePeople(t *testing.T) {
	b := brokertest.New(t, "")
	const awkward = "O'Neil, \"#1\"+/\n{{ 李 }}"
	person := func(id int) string { return fmt.Sprintf("ha/event/glimpse_door/person_%d/config", id) }
	link, err := newClient(t, b, map[uint32]string{1: awkward, 2: "Bo", 3: "Cy"}).Open()
	must(t, err)
	must(t, link.Close())
	const neighbour = "ha/event/glimpse_gate/person_2/config"
	b.Publish(neighbour, "{}", "-r")

	heard := b.Subscribe()
	var e entity
	if err := json.Unmarshal([]byte(heard.Retained[person(1)]), &e); err != nil || e.Name != awkward || e.StateTopic != "glimpse/door/event" {
		t.Errorf("got %+v, %v", e, err)
	}

	// One is removed while the box is off, and one while it runs.
	c := newClient(t, b, map[uint32]string{1: awkward, 3: "Cy"})
	link, err = c.Open()
	must(t, err)
	defer link.Close()
	if got := heard.Next(person(2)); got != "" {
		t.Errorf("got %q", got)
	}
	must(t, c.Announce([]string{"known"}, map[uint32]string{1: awkward}))
	heard.Until(func(m brokertest.Message) bool { return m.Topic == person(3) && m.Payload == "" })
	heard.Next(person(1))
	want := []string{"glimpse/door/availability", "ha/binary_sensor/glimpse_door/fault/config", person(1), "ha/event/glimpse_door/visitor/config", neighbour}
	heard = b.Subscribe()
	if got := slices.Sorted(maps.Keys(heard.Retained)); !slices.Equal(got, want) {
		t.Errorf("retained %q", got)
	}

	b.Publish("ha/status", online)
	heard.Next(person(1))
	b.Publish("glimpse/door/availability", offline, "-r")
	heard.Until(func(m brokertest.Message) bool { return m.Topic == "glimpse/door/availability" && m.Payload == online })
}

// certificate writes a self-signed certificate for loopback and its key, into one file.
func certificate(t *testing.T, from time.Time) string {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotBefore: from, NotAfter: from.Add(2 * time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	template.Subject.CommonName = "test"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	must(t, os.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	return path
}

func TestTLSAndCredentials(t *testing.T) {
	passwords := filepath.Join(t.TempDir(), "passwords")
	must(t, exec.Command("mosquitto_passwd", "-c", "-b", passwords, "box", "secret").Run())
	now := time.Now()
	present, future, expired := certificate(t, now.Add(-time.Hour)), certificate(t, now.AddDate(50, 0, 0)), certificate(t, now.AddDate(-1, 0, 0))
	var listeners string
	urls := map[string]string{}
	for _, file := range []string{present, future, expired} {
		port := brokertest.FreePort(t)
		urls[file] = "mqtts://127.0.0.1:" + port
		listeners += fmt.Sprintf("listener %s 127.0.0.1\ncertfile %s\nkeyfile %[2]s\ncafile %s\nrequire_certificate true\npassword_file %s\n", port, file, present, passwords)
	}
	brokertest.New(t, listeners)
	for name, test := range map[string]struct{ server, trusted, client, password, want string }{
		"all in order":              {present, present, present, "secret", ""},
		"a box with no clock":       {future, future, present, "secret", ""},
		"no clock, and an impostor": {future, present, present, "secret", "unknown authority"},
		"an unknown authority":      {present, future, present, "secret", "unknown authority"},
		"an expired certificate":    {expired, expired, present, "secret", "expired"},
		"no client certificate":     {present, present, "", "secret", "mqtts://"},
		"a wrong password":          {present, present, present, "guess", "check the username and password"},
	} {
		err := New(Config{URL: urls[test.server], CAFile: test.trusted, CertFile: test.client, KeyFile: test.client, Username: "box", Password: test.password}).Probe()
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
