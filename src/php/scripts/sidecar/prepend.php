<?php
// The probe runs restore.php first. Should xdbg have died by then, the application must still not
// see a wrong request.
require_once __DIR__ . '/restore.php';
if (get_cfg_var('xdbg.prepend')) require get_cfg_var('xdbg.prepend');
