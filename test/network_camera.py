"""An IP camera on loopback: RTSP with a password, and H.264 over the same TCP connection."""

import base64
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

from films import h264_packets

_DESCRIPTION = (
    "v=0\r\ns=camera\r\nm=video 0 RTP/AVP 96\r\n"
    "a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"
)


@contextmanager
def network_camera(pictures, credentials):
    """Yields host:port. Each client gets the pictures once, stamped ten a second."""
    packets, token = h264_packets(pictures), base64.b64encode(credentials.encode()).decode()

    class Session(socketserver.StreamRequestHandler):
        def handle(self):
            while lines := list(iter(lambda: self.rfile.readline().decode().strip(), "")):
                headers = dict(line.split(": ", 1) for line in lines[1:])
                is_allowed = headers.get("Authorization") == f"Basic {token}"
                self.answer(lines[0].split()[0], headers["CSeq"], is_allowed)
                if is_allowed and lines[0].startswith("PLAY"):
                    with suppress(ConnectionError):
                        self.play()
                    return

        def answer(self, method, number, is_allowed):
            body = _DESCRIPTION if is_allowed and method == "DESCRIBE" else ""
            lines = [
                "RTSP/1.0 200 OK" if is_allowed else "RTSP/1.0 401 Unauthorized",
                f"CSeq: {number}",
                'WWW-Authenticate: Basic realm="camera"',
                "Session: 1",
                "Transport: RTP/AVP/TCP;unicast;interleaved=0-1",
                f"Content-Length: {len(body)}",
            ]
            self.wfile.write("\r\n".join([*lines, "", body]).encode())

        def play(self):
            sequence = 0
            for number, packet in enumerate(packets):
                for unit in packet.split(b"\0\0\1")[1:]:
                    sequence += 1
                    rtp = struct.pack(">BBHII", 0x80, 96, sequence, 9000 * number, 1) + unit
                    self.wfile.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)

    with socketserver.TCPServer(("127.0.0.1", 0), Session) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield "{}:{}".format(*server.server_address)
        finally:
            server.shutdown()
