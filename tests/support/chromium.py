"""How the journeys start Chromium."""

# The address bar's pop-ups are pages of their own, which take a third of each window's CPU.
_ADDRESS_BAR = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
)
# Our switch replaces Playwright's, which keeps the browser predictable and off the network.
_AS_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SkipListAccountsWithoutGaiaCookies,ThirdPartyStoragePartitioning"
)
ARGUMENTS = [
    "--disable-quic",
    "--disable-smooth-scrolling",  # on a busy machine, a key that comes while it glides is lost
    f"--disable-features={_ADDRESS_BAR},{_AS_PLAYWRIGHT}",
]


DESKTOP, PHONE = {"width": 1366, "height": 680}, {"width": 360, "height": 740}
