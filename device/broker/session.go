package broker

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

// The payloads of availability, which Home Assistant also uses for its own.
const (
	online  = "online"
	offline = "offline"
)

// session is one connection's worth of publishing.
type session struct {
	client *Client
	conn   *connection
	lost   chan error

	mu        sync.Mutex
	announced *entities       // Nil when the announcement is due again.
	retained  map[string]bool // Our discovery topics that the broker holds.
}

func (c *Client) startSession(conn *connection) (*session, error) {
	s := &session{client: c, conn: conn, lost: make(chan error, 1), retained: map[string]bool{}}
	ended := make(chan struct{})
	go func() {
		s.lost <- fmt.Errorf("%s: connection lost: %w", c.config.URL, conn.read(s.received))
		close(ended)
	}()
	topics := []string{c.Topic(availability)}
	if c.config.Discovery != "" {
		topics = append(topics, c.birthTopic(), c.discoveryTopic("+", "+"))
	}
	err := conn.deliver(s.available(online), &packets.SubscribePacket{
		FixedHeader: packets.FixedHeader{MessageType: packets.Subscribe, Qos: 1},
		MessageID:   1, Topics: topics, Qoss: make([]byte, len(topics)),
	})
	// The first announcement comes before any event, which Home Assistant would otherwise miss.
	if err == nil {
		err = s.announce()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.config.URL, err)
	}
	go s.tend(ended)
	return s, nil
}

func (s *session) available(state string) packets.ControlPacket {
	return publish(s.client.Topic(availability), []byte(state), true)
}

func (s *session) received(p *packets.PublishPacket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ours, birth := p.TopicName == s.client.Topic(availability), p.TopicName == s.client.birthTopic()
	switch {
	case ours && string(p.Payload) == offline: // The will of our last run, before a power cut.
		s.announced = nil
	case birth && string(p.Payload) == online && !p.Retain:
		s.announced = nil
	case !ours && !birth && p.Retain:
		s.retained[p.TopicName] = true
	default:
		return
	}
	notify(s.client.changed)
}

// tend keeps the connection alive and the announcement true. A failure ends the connection, which reports it.
func (s *session) tend(ended <-chan struct{}) {
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for err := error(nil); err == nil; {
		select {
		case <-ended:
			return
		case <-ticker.C:
			err = s.conn.deliver()
		case <-s.client.changed:
			err = s.announce()
		}
	}
}

// announce makes what the broker retains match the client's entities.
func (s *session) announce() error {
	wanted := s.client.entities.Load()
	var due []packets.ControlPacket
	s.mu.Lock()
	for topic := range s.retained {
		if (*wanted)[topic] == nil {
			due = append(due, publish(topic, nil, true))
			delete(s.retained, topic)
		}
	}
	if s.announced != wanted {
		due = append(due, s.available(online))
		for topic, config := range *wanted {
			due = append(due, publish(topic, config, true))
			s.retained[topic] = true
		}
	}
	s.announced = wanted
	s.mu.Unlock()
	// Events get their turn between batches.
	for batch := range slices.Chunk(due, 100) {
		if err := s.conn.deliver(batch...); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Send(m Message) error {
	return s.conn.deliver(publish(s.client.Topic(m.Topic), m.Payload, false))
}

func (s *session) Lost() <-chan error { return s.lost }

func (s *session) Close() error { return s.conn.disconnect(s.available(offline)) }
