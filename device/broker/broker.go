// Package broker publishes to an MQTT broker, and announces the box to Home Assistant.
//
// It uses paho's packets without paho's client, which would resend old events after an outage
// and link in a whole HTTP stack.
package broker

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/url"
	"os"
	"regexp"
	"sync/atomic"
	"time"

	"glimpse/device/outlet"
)

// Patience is how long the broker may take to answer.
const Patience = 2 * time.Second

// The topics of a box, under its own.
const (
	Events       = "event"
	Status       = "status"
	availability = "availability"
)

// Config says where the broker is and who we are.
type Config struct {
	URL                       string // mqtt://host[:port] or mqtts://host[:port].
	Username, Password        string
	CAFile, CertFile, KeyFile string
	Topic                     string // The fleet's topic.
	Discovery                 string // Home Assistant's prefix, or empty.
	Device, Version           string // The box's name and software.
}

// Message is a payload for Events or Status. It is never retained.
type Message struct {
	Topic   string
	Payload []byte
}

// Client makes connections to one broker.
type Client struct {
	config   Config
	id       string // The box's name as topics allow it.
	clientID string
	entities atomic.Pointer[entities]
	changed  chan struct{}
}

var unfitForTopic = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// New returns a client that has not connected yet.
func New(config Config) *Client {
	id := unfitForTopic.ReplaceAllString(config.Device, "_")
	if id != config.Device {
		id = fmt.Sprintf("%s-%08x", id, crc32.ChecksumIEEE([]byte(config.Device))) // Keeps 東門 apart from 西門.
	}
	// A broker throws out a client whose identifier comes again, and cloned boxes share a name.
	c := &Client{config: config, id: id, clientID: "glimpse" + rand.Text()[:16], changed: make(chan struct{}, 1)}
	c.entities.Store(new(entities))
	return c
}

// Topic returns the full name of one of the box's topics.
func (c *Client) Topic(leaf string) string { return c.config.Topic + "/" + c.id + "/" + leaf }

// Open connects, and marks the box available for as long as the link lasts.
func (c *Client) Open() (outlet.Link[Message], error) {
	conn, err := c.connect(true)
	if err != nil {
		return nil, err
	}
	return c.startSession(conn)
}

// Probe connects and leaves again, publishing nothing.
func (c *Client) Probe() error {
	conn, err := c.connect(false)
	if err != nil {
		return err
	}
	return conn.disconnect()
}

func (c *Client) dial() (net.Conn, error) {
	address, err := url.Parse(c.config.URL)
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: 5 * Patience}
	if address.Scheme == "mqtt" {
		return dialer.Dial("tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "1883")))
	}
	config, err := c.config.tls()
	if err != nil {
		return nil, err
	}
	host := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "8883"))
	conn, err := tls.DialWithDialer(dialer, "tcp", host, config)
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		// A box with no clock wakes up before the certificate was made. It is at least that late.
		if made := refused.UnverifiedCertificates[0].NotBefore; time.Now().Before(made) {
			config.Time = func() time.Time { return made }
			return tls.DialWithDialer(dialer, "tcp", host, config)
		}
	}
	return conn, err
}

// tls reads the files anew each time, so that renewed certificates need no restart.
func (c *Config) tls() (*tls.Config, error) {
	config := new(tls.Config)
	if c.CAFile != "" {
		authorities, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
