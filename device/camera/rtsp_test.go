//go:build rig

package camera

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"log/slog"
	"net"
	"net/textproto"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// serveRTSP is a network camera that sends one client H.264 of a flat grey, until ctx ends.
func serveRTSP(ctx context.Context, client net.Conn) {
	const description = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=door\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"
	defer client.Close()
	for requests := textproto.NewReader(bufio.NewReader(client)); ; {
		line, _ := requests.ReadLine()
		header, err := requests.ReadMIMEHeader()
		if err != nil {
			return
		}
		method, _, _ := strings.Cut(line, " ")
		status, rest := "200 OK", "Session: 1\r\n\r\n"
		switch {
		case header.Get("Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("admin:hunter@2")):
			status, rest = "401 Unauthorized", "WWW-Authenticate: Basic realm=\"door\"\r\n\r\n"
		case method == "DESCRIBE":
			rest = fmt.Sprintf("Content-Type: application/sdp\r\nContent-Length: %d\r\n\r\n%s", len(description), description)
		case method == "SETUP":
			rest = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n" + rest
		}
		_, _ = fmt.Fprintf(client, "RTSP/1.0 %s\r\nCSeq: %s\r\n%s", status, header.Get("CSeq"), rest)
		if method == "PLAY" {
			sendH264(ctx, client)
			return
		}
	}
}

// sendH264 passes ffmpeg's RTP packets on, interleaved as in section 10.12 of RFC 2326.
func sendH264(ctx context.Context, client net.Conn) {
	rtp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return
	}
	address := rtp.LocalAddr().(*net.UDPAddr)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_ = exec.CommandContext(ctx, "ffmpeg", "-re", "-f", "lavfi", "-i", "color=0x404040:320x240:r=15", "-c:v", "libx264", "-tune", "zerolatency",
			"-g", "15", "-rtpflags", "skip_rtcp", "-f", "rtp", "rtp://"+address.String()).Run()
		_ = rtp.Close()
	}()
	for packet := make([]byte, 4+2048); err == nil; {
		var n int
		if n, _, err = rtp.ReadFrom(packet[4:]); err == nil {
			copy(packet, []byte{'$', 0, byte(n >> 8), byte(n)})
			_, err = client.Write(packet[:4+n])
		}
	}
}

// documentedCommand is the manual's command for a network camera, with another address.
func documentedCommand(t *testing.T, address string) (command []string) {
	manual, err := os.ReadFile("../../docs/cameras.md")
	if err != nil {
		t.Fatal(err)
	}
	list := string(regexp.MustCompile(`\[\s*"ffmpeg"[^]]*]`).Find(manual))
	if err := json.Unmarshal([]byte(strings.Replace(list, "user:password@camera:554", address, 1)), &command); err != nil {
		t.Fatal(err)
	}
	return command
}

func TestTheManualsRTSPSettings(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	firstLife, restart := context.WithCancel(t.Context())
	defer restart()
	go func() {
		for life := firstLife; ; {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if life.Err() != nil {
				life = t.Context()
			}
			go serveRTSP(life, client)
		}
	}()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	err = runCommand(ctx, documentedCommand(t, "admin:hunter3@"+listener.Addr().String()), nil)
	if message := err.Error(); !strings.Contains(message, "401 Unauthorized") || strings.Contains(message, "hunter") {
		t.Errorf("a wrong password gave %v", err)
	}

	c := open(t, Config{Command: documentedCommand(t, "admin:hunter%402@"+listener.Addr().String()), Log: slog.New(slog.DiscardHandler)})
	see := func() {
		frame, err := c.Next(ctx)
		if err != nil {
			t.Fatal(err, c.Fault())
		}
		if img := frame.Image; img.Rect.Max != image.Pt(320, 240) || img.Pix[0] < 0x3e || img.Pix[0] > 0x42 {
			t.Fatalf("got %v, in the shade %#x", img.Rect, img.Pix[0])
		}
	}
	see()
	restart()
	for c.Fault() == nil && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	see()
}
