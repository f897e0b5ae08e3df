package broker

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	keepAlive = 10 * time.Second
	maxPacket = 1 << 20
)

var errSilent = errors.New("the broker does not answer")

// connection is an MQTT 3.1.1 connection that the broker has accepted.
type connection struct {
	socket net.Conn
	reader *bufio.Reader
	pongs  chan struct{} // Closed when reading ends.
	turn   sync.Mutex
}

func (c *Client) connect(withWill bool) (*connection, error) {
	socket, err := c.dial()
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", c.config.URL, err, cure(err))
	}
	hello := &packets.ConnectPacket{
		FixedHeader:  packets.FixedHeader{MessageType: packets.Connect},
		ProtocolName: "MQTT", ProtocolVersion: 4, CleanSession: true,
		ClientIdentifier: c.clientID, Keepalive: uint16(2 * keepAlive / time.Second),
		UsernameFlag: c.config.Username != "", Username: c.config.Username,
		PasswordFlag: c.config.Password != "", Password: []byte(c.config.Password),
		WillFlag: withWill, WillRetain: withWill, WillTopic: c.Topic(availability), WillMessage: []byte(offline),
	}
	conn := &connection{socket: socket, reader: bufio.NewReader(socket), pongs: make(chan struct{}, 1)}
	if err := conn.greet(hello); err != nil {
		conn.abort()
		return nil, fmt.Errorf("%s: %w", c.config.URL, err)
	}
	return conn, nil
}

func cure(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return ": give a name that DNS knows, which one in .local seldom is, or the broker's IP address"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return ": ca_file must hold the broker's authority, and the address must be one in its certificate"
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return ": check that the broker is running, and listens on this address and port"
	}
	return ""
}

func (c *connection) greet(hello *packets.ConnectPacket) error {
	if err := cmp.Or(c.socket.SetReadDeadline(time.Now().Add(Patience)), c.write(hello)); err != nil {
		return err
	}
	reply, err := packets.ReadPacketWithLimit(c.reader, maxPacket)
	answer, ok := reply.(*packets.ConnackPacket)
	switch {
	case err != nil:
		return fmt.Errorf("no MQTT greeting (does this port want mqtts://, or a client certificate?): %w", err)
	case !ok:
		return packets.ErrorProtocolViolation
	case answer.ReturnCode != packets.Accepted:
		return fmt.Errorf("refused with code %d, %w: check the username and password",
			answer.ReturnCode, cmp.Or(packets.ConnErrors[answer.ReturnCode], packets.ErrorProtocolViolation))
	}
	return c.socket.SetReadDeadline(time.Time{})
}

// read passes on what we subscribed to, until the connection ends.
func (c *connection) read(received func(*packets.PublishPacket)) error {
	defer close(c.pongs)
	for {
		packet, err := packets.ReadPacketWithLimit(c.reader, maxPacket)
		switch packet := packet.(type) {
		case *packets.PublishPacket:
			received(packet)
		case *packets.PingrespPacket:
			notify(c.pongs)
		}
		if err != nil {
			return err
		}
	}
}

// deliver sends the packets and a ping, whose answer proves that the broker has them.
// QoS 1 would prove it too, but lets the broker save an event for a subscriber who is away.
func (c *connection) deliver(batch ...packets.ControlPacket) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	err := c.write(append(batch, packets.NewControlPacket(packets.Pingreq))...)
	if err == nil {
		select {
		case _, open := <-c.pongs:
			if open {
				return nil
			}
		case <-time.After(Patience):
		}
	}
	c.abort()
	return cmp.Or(err, errSilent)
}

func (c *connection) write(batch ...packets.ControlPacket) error {
	err := c.socket.SetWriteDeadline(time.Now().Add(Patience))
	w := bufio.NewWriter(c.socket)
	for _, packet := range batch {
		err = cmp.Or(err, packet.Write(w))
	}
	return cmp.Or(err, w.Flush())
}

// disconnect leaves politely, so that the broker does not publish the will.
func (c *connection) disconnect(last ...packets.ControlPacket) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	return cmp.Or(c.write(append(last, packets.NewControlPacket(packets.Disconnect))...), c.socket.Close())
}

// abort discards what is unsent, or the kernel would deliver it whenever the network came back.
func (c *connection) abort() {
	socket := c.socket
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	if tcp, ok := socket.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // This fails only once it is closed.
	}
	socket.Close()
}

func publish(topic string, payload []byte, retain bool) packets.ControlPacket {
	return &packets.PublishPacket{FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Retain: retain}, TopicName: topic, Payload: payload}
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
