"""A live window of the overlay. All calls must come from one thread."""

import os

from combobot.support.errors import BadInput
from combobot.view.overlay import HEIGHT, WIDTH
from combobot.world.observation import Frame

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # The greeting would go to standard output.
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
import pygame

TITLE = "combobot"
_UNSEEN_DRIVERS = ("offscreen", "dummy")  # SDL silently falls back to these.


class Window:
    """Closing the window leaves the match running."""

    def __init__(self) -> None:
        try:
            pygame.display.init()
            if pygame.display.get_driver() in _UNSEEN_DRIVERS:
                raise BadInput("--watch needs a display, and none answers")
            pygame.display.set_caption(TITLE)
            pygame.display.set_mode((WIDTH, HEIGHT), pygame.RESIZABLE)
        except pygame.error as error:
            raise BadInput(f"--watch cannot open a window: {error}") from None

    def show(self, picture: Frame, tic: int) -> None:
        if not pygame.display.get_init():
            return
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()
        elif screen := pygame.display.get_surface():
            image = pygame.image.frombuffer(picture.tobytes(), (WIDTH, HEIGHT), "RGB")
            place = image.get_rect().fit(screen.get_rect())
            screen.fill("black")
            screen.blit(pygame.transform.smoothscale(image, place.size), place)
            pygame.display.flip()

    def close(self) -> None:
        pygame.display.quit()
