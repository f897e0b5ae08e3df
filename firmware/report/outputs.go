package report

import (
	"bytes"
	"io"
	"math"
	"time"

	"glimpse/device/broker"
	"glimpse/device/outlet"
	"glimpse/device/record"
	"glimpse/device/serialport"
	"glimpse/firmware/settings"
)

// maxAge is how late an event may leave. Whatever reads it may open a door.
const maxAge = 3 * time.Second

// The outputs' names, in faults and counts.
const (
	StandardOutput = "stdout"
	serialOutput   = "serial"
	mqttOutput     = "mqtt"
	recordOutput   = "record"
	cardOutput     = "wiegand"
)

// output is one destination. put gets each message, and its JSON line.
type output struct {
	name string
	*outlet.State
	put func(m message, line []byte)
}

func toWriter(w io.Writer) output {
	// As in any pipeline, a recording waits for its reader as long as it takes.
	o := outlet.New(outlet.Timing{MaxAge: maxAge, Patience: math.MaxInt64}, outlet.SendFunc[[]byte](func(line []byte) error {
		_, err := w.Write(line)
		return err
	}).Open)
	return output{StandardOutput, o.State, func(m message, line []byte) {
		if m.kind() != heartbeat {
			o.Put(line)
		}
	}}
}

func toSerial(s settings.Serial) output {
	patience := serialport.Patience(s.Baud)
	// On a slow port an event may always wait for one line ahead of it.
	o := outlet.New(outlet.Timing{MaxAge: max(maxAge, patience), Patience: patience}, func() (outlet.Link[[]byte], error) {
		return serialport.Open(s.Port, s.Baud)
	})
	return output{serialOutput, o.State, func(m message, line []byte) {
		if s.Format.Short {
			line = shortLine(m.fields())
		}
		o.Put(line)
	}}
}

func toBroker(client *broker.Client) output {
	o := outlet.New(outlet.Timing{MaxAge: maxAge, Patience: broker.Patience}, client.Open)
	return output{mqttOutput, o.State, func(m message, line []byte) {
		topic := broker.Events
		if m.kind() == heartbeat || m.kind() == fault {
			topic = broker.Status
		}
		o.Put(broker.Message{Topic: topic, Payload: bytes.TrimSpace(line)})
	}}
}

func toRecord(s settings.Record) output {
	r, start := record.Record{Folder: s.Folder, Keep: time.Duration(s.Days) * 24 * time.Hour}, time.Now()
	prune := func() error { return r.Prune(time.Now(), time.Since(start)) }
	// Pruning goes through the queue, as an empty line, so nothing is added while nothing can be deleted.
	write := outlet.SendFunc[[]byte](func(line []byte) error {
		if line == nil {
			return prune()
		}
		return r.Append(time.Now(), line)
	})
	o := outlet.New(outlet.Timing{MaxAge: time.Minute, Patience: 2 * time.Second}, func() (outlet.Link[[]byte], error) { return write, prune() })
	return output{recordOutput, o.State, func(m message, line []byte) {
		if m.kind() == heartbeat {
			line = nil
		}
		o.Put(line)
	}}
}

// NewBroker returns the client that the settings describe.
func NewBroker(s *settings.Settings, version string) *broker.Client {
	m := &s.MQTT
	return broker.New(broker.Config{
		URL: m.Broker, Username: m.Username, Password: m.Password, CAFile: m.CAFile, CertFile: m.CertFile, KeyFile: m.KeyFile,
		Topic: m.Topic, Discovery: m.Discovery, Device: s.Name, Version: version,
	})
}
