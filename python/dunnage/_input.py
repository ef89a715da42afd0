"""Input files, as the C readers see them."""

from ctypes import c_size_t, create_string_buffer, string_at

from ._library import call, tools


def decode_text(data: bytes) -> str:
    """Take UTF-8, UTF-16 or Latin-1, with or without a byte-order mark."""
    text, length = create_string_buffer(2 * len(data) + 1), c_size_t()
    call(tools.dn_text_decode, data, len(data), text, length)
    return string_at(text, length.value).decode()
