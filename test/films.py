"""Writing videos as cameras and editors do."""

from fractions import Fraction

import av


def write_video(
    path, pictures, rate=10, codec="libx264", container=None, times=None, aspect=1, **options
):
    """`times` are milliseconds. `options` are the container's."""
    with av.open(str(path), "w", format=container, options=options) as file:
        height, width, _ = pictures[0].shape
        stream = file.add_stream(codec, rate, width=width, height=height, bit_rate=3 * 10**6)
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.codec_context.thread_count = 1
        if codec == "libx264":
            stream.options = {"preset": "veryfast", "crf": "15"}
        if times:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture.copy(), "bgr24")
            frame.pts = times[number] if times else number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def h264_packets(pictures, key_frame_interval=10):
    """A packet for each picture, as a camera's encoder sends them."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width, _ = pictures[0].shape
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 10), 1
    encoder.options = {"tune": "zerolatency", "crf": "15", "g": str(key_frame_interval)}
    frames = [av.VideoFrame.from_ndarray(picture.copy(), "bgr24") for picture in pictures]
    return [bytes(packet) for frame in (*frames, None) for packet in encoder.encode(frame)]
