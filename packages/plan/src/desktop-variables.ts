/** The variables through which a program finds the player's desktop. */
export const SESSION_VARIABLE = /^(?:DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)$/;

const ORDINARY = /^(?:HOME|USER|LOGNAME|SHELL|PATH|LANG|LANGUAGE|TZ|BROWSER|KDE_\w+|LC_\w+|XDG_\w+)$/;

/** Whether a desktop program that funfa starts may inherit it. Any other variable could hold a key. */
export const isDesktopVariable = (name: string): boolean => SESSION_VARIABLE.test(name) || ORDINARY.test(name);
