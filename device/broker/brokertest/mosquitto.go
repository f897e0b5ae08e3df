//go:build rig

// Package brokertest runs a real mosquitto on loopback, and listens to it with mosquitto's own client.
package brokertest

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Broker is a mosquitto that keeps nothing across a restart.
type Broker struct {
	// Port takes anyone, without TLS.
	Port    string
	Process *os.Process

	tb     testing.TB
	config string
}

// promised holds the ports that running tests were given. The kernel offers a port again as soon as it is closed.
var promised sync.Map

// FreePort returns a loopback port that nothing listens on, and that no running test has been given.
func FreePort(tb testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	if _, taken := promised.LoadOrStore(port, true); taken {
		return FreePort(tb)
	}
	tb.Cleanup(func() { promised.Delete(port) })
	return port
}

// New starts a broker. listeners is configuration for further ports.
func New(tb testing.TB, listeners string) *Broker {
	me, err := user.Current()
	if err != nil {
		tb.Fatal(err)
	}
	b := &Broker{Port: FreePort(tb), tb: tb, config: filepath.Join(tb.TempDir(), "mosquitto.conf")}
	text := fmt.Sprintf("user %s\nper_listener_settings true\n%s\nlistener %s 127.0.0.1\nallow_anonymous true\n", me.Username, listeners, b.Port)
	if err := os.WriteFile(b.config, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	b.Start()
	tb.Cleanup(b.Stop)
	return b
}

// URL returns the broker's address, as settings give it.
func (b *Broker) URL() string { return "mqtt://127.0.0.1:" + b.Port }

// Start starts a stopped broker, and waits until it listens.
func (b *Broker) Start() {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto"
	}
	command := exec.Command(program, "-c", b.config)
	var said strings.Builder
	command.Stderr = &said
	if err := command.Start(); err != nil {
		b.tb.Fatal(err)
	}
	b.Process = command.Process
	for range 1000 {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+b.Port); err == nil {
			conn.Close()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	_, _ = command.Process.Kill(), command.Wait()
	b.tb.Fatalf("mosquitto did not start: %s", &said)
}

// Stop kills the broker.
func (b *Broker) Stop() {
	if b.Process.Kill() == nil {
		_, _ = b.Process.Wait()
		_ = b.Process.Release()
	}
}

// Message is what a subscriber got.
type Message struct {
	Topic, Payload string
	Retain         int
}

// Publish sends a message as another client would.
func (b *Broker) Publish(topic, payload string, options ...string) {
	if out, err := exec.Command("mosquitto_pub", append([]string{"-h", "127.0.0.1", "-p", b.Port, "-q", "1", "-t", topic, "-m", payload}, options...)...).CombinedOutput(); err != nil {
		b.tb.Fatalf("%v: %s", err, out)
	}
}

// Subscription is every message on a broker.
type Subscription struct {
	// Retained is the payloads that the broker held at the start, by topic.
	Retained map[string]string

	tb       testing.TB
	messages chan Message
}

// Subscribe returns once the subscription is in force.
func (b *Broker) Subscribe() *Subscription {
	const marker = "marker" // Retained messages come in the order of the subscriptions, so this one is last.
	b.Publish(marker, "end", "-r")
	command := exec.CommandContext(b.tb.Context(), "mosquitto_sub", "-h", "127.0.0.1", "-p", b.Port, "-F", "%j", "-t", "+/+/#", "-t", marker)
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		b.tb.Fatal(err)
	}
	b.tb.Cleanup(func() { _ = command.Wait() })
	s := &Subscription{Retained: map[string]string{}, tb: b.tb, messages: make(chan Message, 10000)}
	go func() {
		for decoder := json.NewDecoder(out); ; {
			var m Message
			if decoder.Decode(&m) != nil {
				return
			}
			s.messages <- m
		}
	}()
	s.Until(func(m Message) bool {
		if m.Retain == 1 && m.Topic != marker {
			s.Retained[m.Topic] = m.Payload
		}
		return m.Topic == marker
	})
	return s
}

// Until returns the next message that is wanted.
func (s *Subscription) Until(wanted func(Message) bool) Message {
	s.tb.Helper()
	for timeout := time.After(30 * time.Second); ; {
		select {
		case m := <-s.messages:
			if wanted(m) {
				return m
			}
		case <-timeout:
			s.tb.Fatal("the message never came")
		}
	}
}

// Next returns the next payload on a topic.
func (s *Subscription) Next(topic string) string {
	s.tb.Helper()
	return s.Until(func(m Message) bool { return m.Topic == topic }).Payload
}
